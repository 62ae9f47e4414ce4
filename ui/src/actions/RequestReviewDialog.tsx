import { useState } from "react";
import { PERSON } from "../api/client";
import { useMembers } from "../api/queries";
import type { Task } from "../api/types";
import { Avatar } from "../components/Avatar";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog } from "../components/dialogs";
import { Checkbox } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { displayName } from "../components/wording";
import { useDialogJob } from "./perform";

export function RequestReviewDialog({ task }: { task: Task }) {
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
      {[{ name: PERSON, role: "" }, ...members].map(({ name, role }) => (
        <Checkbox key={name} checked={reviewers.includes(name)} onChange={() => toggle(name)}>
          <Avatar name={name} />
          {displayName(name)} <Dim>{role}</Dim>
        </Checkbox>
      ))}
      <Dim>With no one picked, it goes to the team's reviewers, else its lead, else you.</Dim>
      <ProblemNote error={error} />
    </Dialog>
  );
}
