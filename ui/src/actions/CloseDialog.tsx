import type { Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { announceEnding } from "./afterwards";
import { useDialogJob } from "./perform";

export function CloseDialog({ task }: { task: Task }) {
  const { submit, busy, error } = useDialogJob(task);
  return (
    <Dialog
      title={`Close #${task.id} without merging?`}
      onClose={closeDialog}
      onSubmit={() => submit({ commands: [{ action: "close" }], done: announceEnding })}
      footer={<SubmitButtons busy={busy}>Close task</SubmitButtons>}
    >
      <p>A closed task can't be reopened. Its changes stay readable, and tasks that wait for it can start.</p>
      <ProblemNote error={error} />
    </Dialog>
  );
}
