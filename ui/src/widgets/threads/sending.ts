import { queryClient } from "../../api/cache";
import { api, type TaskRef } from "../../api/client";
import { keys } from "../../api/keys";
import type { NewComment } from "../../api/types";
import { addressOfDraft } from "../../state/draftKeys";

export const rereadComments = (task: TaskRef) => queryClient.invalidateQueries({ queryKey: keys.task(task) });

/** Resolves once the comment is on screen, so that its text never vanishes between field and thread. */
export async function postComment(task: TaskRef, comment: NewComment) {
  await api.comment(task, comment);
  await rereadComments(task);
}

/** Sends a draft's text as a comment, to the place that its key names. */
export const postDraft = (task: TaskRef, key: string, text: string) =>
  postComment(task, { ...addressOfDraft(key), text });
