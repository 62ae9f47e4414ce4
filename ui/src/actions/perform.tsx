import { useMutation } from "@tanstack/react-query";
import { toProblem } from "../api/problem";
import { runCommand } from "../api/queries";
import type { Task, TaskCommand } from "../api/types";
import { closeDialog, openDialog } from "../components/dialogs";
import { dialogForRefusal } from "./remedies";

/** Commands to send in order, and what follows once all have succeeded. */
export type Job = { commands: TaskCommand[]; done?: (task: Task) => void };

/** A refusal that has a remedy opens a dialog which offers it. Any other becomes a toast. */
export const usePerform = (task: Task) => useMutation(performing(task));

/** For a dialog, which closes when its job is done and shows `error` itself. */
export function useDialogJob(task: Task) {
  const { mutate, isPending, error } = useMutation({ ...performing(task), meta: { showsError: true } });
  const submit = (job: Job) => mutate(job, { onSuccess: (finished) => finished && closeDialog() });
  return { submit, busy: isPending, error };
}

function performing(task: Task) {
  return {
    mutationFn: (job: Job) => perform(task, job),
    // Hunk decisions share this scope, so a verdict never overtakes the decision made just before it.
    scope: { id: `task-${task.uuid}` },
  };
}

async function perform(task: Task, { commands, done }: Job): Promise<boolean> {
  let latest = task;
  for (const [index, command] of commands.entries()) {
    try {
      latest = await runCommand(task, command);
    } catch (error) {
      const dialog = dialogForRefusal(toProblem(error), latest, { commands: commands.slice(index), done });
      if (!dialog) throw error;
      openDialog(dialog);
      return false;
    }
    // Approving a diff with nothing left in it closes the task, and leaves nothing to merge.
    if (latest.closed) break;
    // With `auto_merge` or a pull request, the approval has queued the merge itself.
    if (command.action === "approve" && latest.merging) break;
  }
  done?.(latest);
  return true;
}
