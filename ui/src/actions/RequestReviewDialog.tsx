import { useState } from "react";
import { PERSON } from "../api/client";
import { useMembers } from "../api/queries";
import type { Task } from "../api/types";
import { Avatar } from "../components/Avatar";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { Checkbox } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { displayName } from "../components/wording";
import { busyReviews } from "../task/standing";
import { useDialogJob } from "./perform";

export const openReviewers = (task: Task) => openDialog(<RequestReviewDialog task={task} />);

function RequestReviewDialog({ task }: { task: Task }) {
  const members = (useMembers(task.project).data ?? []).filter(({ name }) => name !== task.owner);
  const [reviewers, setReviewers] = useState(task.reviewers);
  const { submit, busy, error } = useDialogJob(task);
  const toggle = (name: string) =>
    setReviewers(
      reviewers.includes(name) ? reviewers.filter((other) => other !== name) : [...reviewers, name],
    );

  return (
    <Dialog
      title="Request review"
      onClose={closeDialog}
      onSubmit={() => submit({ commands: [{ action: "requestReview", reviewers }] })}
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
