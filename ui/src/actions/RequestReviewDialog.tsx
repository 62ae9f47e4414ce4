import { PERSON } from "../api/client";
import { useMembers } from "../api/queries";
import type { Task } from "../api/types";
import { Dialog } from "../kit/Dialog";
import { Dim } from "../kit/Dim";
import { Checkbox } from "../kit/Field";
import { ProblemNote } from "../kit/ProblemText";
import { SubmitButtons } from "../kit/SubmitButtons";
import { closeDialog, openDialog } from "../state/dialogs";
import { useForm } from "../state/forms";
import { useDialogJob } from "../state/perform";
import { Avatar } from "../widgets/Avatar";
import { displayName } from "../widgets/names";
import { busyReviews } from "../widgets/task/status";

export const openReviewers = (task: Task) => openDialog(<RequestReviewDialog task={task} />);

function RequestReviewDialog({ task }: { task: Task }) {
  const team = useMembers(task.project);
  const members = (team.data ?? []).filter(({ name }) => name !== task.owner);
  const form = useForm(`form.reviewers.${task.uuid}`, { reviewers: task.reviewers });
  const { reviewers } = form.values;
  const { submit, busy, error } = useDialogJob(task);
  const toggle = (name: string) =>
    form.edit({
      reviewers: reviewers.includes(name)
        ? reviewers.filter((other) => other !== name)
        : [...reviewers, name],
    });

  return (
    <Dialog
      title="Request review"
      onClose={closeDialog}
      onSubmit={() => submit({ commands: [{ action: "requestReview", reviewers }], done: form.discard })}
      isLoading={team.isPending}
      footer={<SubmitButtons busy={busy}>Request review</SubmitButtons>}
    >
      {[{ name: PERSON, role: "", rubric: null }, ...members].map(({ name, role, rubric }) => (
        <Checkbox key={name} checked={reviewers.includes(name)} onChange={() => toggle(name)}>
          <Avatar name={name} />
          <span>
            {displayName(name)} <Dim>{[role, rubric?.split("\n")[0]].filter(Boolean).join(" · ")}</Dim>
          </span>
        </Checkbox>
      ))}
      <Dim>With no one picked, it goes to the board's reviewers, else the lead, else you.</Dim>
      {busyReviews(task).length > 0 && <Dim>Reviews that are under way start over.</Dim>}
      <ProblemNote error={error} />
    </Dialog>
  );
}
