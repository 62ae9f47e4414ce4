// What the engine says that an approval would do.

import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { storeResult } from "./cache";
import { api, type TaskRef } from "./client";
import { keys } from "./keys";
import type { RevisionNumber } from "./types";

const keyOf = (task: TaskRef, revision: RevisionNumber | undefined, merge: boolean) => [
  ...keys.task(task),
  "approval",
  revision,
  merge,
];

/** With no `revision`, it reads nothing. */
export const useApprovalEffect = (task: TaskRef, revision: RevisionNumber | undefined, merge = false) =>
  useQuery({
    queryKey: keyOf(task, revision, merge),
    queryFn: revision === undefined ? skipToken : () => api.approval(task, { revision, merge }),
    placeholderData: keepPreviousData,
  });

/** Asks anew, since the answer on screen may be from before the last decision. */
export async function readApprovalEffect(task: TaskRef, revision: RevisionNumber, merge: boolean) {
  const effect = await api.approval(task, { revision, merge });
  await storeResult(keyOf(task, revision, merge), effect);
  return effect;
}
