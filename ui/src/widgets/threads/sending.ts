import { queryClient } from "../../api/cache";
import { api, type TaskRef } from "../../api/client";
import { keys } from "../../api/keys";
import type { NewComment, Task } from "../../api/types";
import { addressOfDraft } from "../../state/draftKeys";
import { assigneeNameOf, isOpen } from "../task/status";

export const rereadComments = (task: TaskRef) => queryClient.invalidateQueries({ queryKey: keys.task(task) });

/** Resolves once the comment is on screen, so that its text never vanishes between field and thread. */
export async function postComment(task: TaskRef, comment: NewComment) {
  await api.comment(task, comment);
  await rereadComments(task);
}

/** Sends a draft's text as a comment, to the place that its key names. */
export const postDraft = (task: TaskRef, key: string, text: string) =>
  postComment(task, { ...addressOfDraft(key), text });

/** The composer's second button, which has the owner answer. Undefined if there is no agent to ask. */
export function askingOwner(task: Task, key: string, onSent: () => void) {
  if (!task.agent || !isOpen(task)) return undefined;
  return {
    label: `Ask ${assigneeNameOf(task)}`,
    onSubmit: (text: string) => postComment(task, { ...addressOfDraft(key), text, ask: true }).then(onSent),
  };
}
