import { queryClient } from "../api/cache";
import { api, type TaskRef } from "../api/client";
import { keys } from "../api/keys";
import type { NewComment } from "../api/types";

export const rereadComments = (task: TaskRef) => queryClient.invalidateQueries({ queryKey: keys.task(task) });

/** Resolves once the comment is on screen, so that its text never vanishes between field and thread. */
export async function postComment(task: TaskRef, comment: NewComment) {
  await api.comment(task, comment);
  await rereadComments(task);
}
