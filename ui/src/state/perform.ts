import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createContext, use } from "react";
import { inOrder, runCommand } from "../api/queries";
import type { Task, TaskCommand } from "../api/types";
import { type Problem, toProblem } from "../lib/problem";
import { closeDialog, openDialog } from "./dialogs";

/** Commands to send in order, and what follows once all have succeeded. */
export type Job = {
  /** Runs before the commands, once earlier decisions have arrived. If it gives a dialog, that opens instead. */
  first?: () => Promise<ReactNode>;
  commands: TaskCommand[];
  done?: (task: Task) => void;
};

/** Gives the dialog that offers a way past a refusal, if there is one. `rest` starts with the refused command. */
export type FindRemedy = (problem: Problem, task: Task, rest: Job) => ReactNode;

/** The dialogs belong to features, which this layer can't import, so the app provides them. */
export const RemedyContext = createContext<FindRemedy>(() => null);

/** A refusal that has a remedy opens a dialog which offers it. Any other becomes a toast. */
export const usePerform = (task: Task) => useMutation(useMutationOptions(task));

/** For a dialog, which closes when its job is done and shows `error` itself. */
export function useDialogJob(task: Task) {
  const { mutate, isPending, error } = useMutation({
    ...useMutationOptions(task),
    meta: { showsError: true },
  });
  const submit = (job: Job) => mutate(job, { onSuccess: (finished) => finished && closeDialog() });
  return { submit, busy: isPending, error };
}

function useMutationOptions(task: Task) {
  const findRemedy = use(RemedyContext);
  return { mutationFn: (job: Job) => perform(task, job, findRemedy), scope: inOrder(task) };
}

/** Resolves with false if it opened a dialog instead. */
async function perform(task: Task, { first, commands, done }: Job, findRemedy: FindRemedy): Promise<boolean> {
  const question = await first?.();
  if (question) {
    openDialog(question);
    return false;
  }
  let latest = task;
  for (const [index, command] of commands.entries()) {
    try {
      latest = await runCommand(task, command);
    } catch (error) {
      const dialog = findRemedy(toProblem(error), latest, { commands: commands.slice(index), done });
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
