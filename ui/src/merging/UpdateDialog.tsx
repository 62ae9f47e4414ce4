import { useDialogJob } from "../actions/perform";
import { Summary } from "../actions/Summary";
import { useTask } from "../api/queries";
import type { Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog, openDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { plural } from "../components/wording";
import { doerOf } from "../task/standing";

export const updateLabel = (task: Task) => `Update from ${task.target}`;

export const openUpdate = (task: Task) => openDialog(<UpdateDialog opened={task} />);

function UpdateDialog({ opened }: { opened: Task }) {
  const task = useTask(opened).data ?? opened;
  const { submit, busy, error } = useDialogJob(task);
  const files = task.conflicts.find((conflict) => conflict.task === null)?.files ?? [];
  return (
    <Dialog
      title={`Update #${task.id} from ${task.target}`}
      onClose={closeDialog}
      onSubmit={() => submit({ commands: [{ action: "update" }] })}
      footer={
        <SubmitButtons busy={busy} autoFocus>
          Update
        </SubmitButtons>
      }
    >
      <p>
        The work moves onto the newest <code>{task.target}</code>. Your decisions on its hunks carry over
        {task.column === "approved" && ", but it will need your approval again"}.
      </p>
      <Summary
        title={`Conflicts in ${plural(files.length, "file")}`}
        items={files.map((path) => ({ id: path, place: path }))}
      />
      {files.length > 0 && (
        <p>
          The conflicts are marked in the worktree, and the task goes back for {doerOf(task) ?? "you"} to
          resolve them.
        </p>
      )}
      <ProblemNote error={error} />
    </Dialog>
  );
}
