// Tells the engine which hunks the person has been shown. Reading a page doesn't, since pages are read ahead.

import { useEffect, useEffectEvent, useRef } from "react";
import { api, type DiffQuery, type TaskRef } from "../../../api/client";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Hunk, HunkId } from "../../../api/types";
import { hunksOf, idsOf } from "../model/decisions";

/** A small diff is shown as a whole. In a large one, a hunk is shown once the list has come to rest on it. */
export function useShownHunks(task: TaskRef, scope: DiffQuery, diff: PagedDiff) {
  const shown = useRef(new Set<HunkId>());
  const reported = useRef({ revision: -1, hunks: new Set<HunkId>() });
  const { revision, isWhole } = diff;
  // A comparison of two revisions is not a reading of the task's diff.
  const counts = scope.to === undefined && (scope.sinceReview || diff.from === null);

  function add(hunks: Hunk[]) {
    const ids = idsOf(hunks.filter((hunk) => hunk.decidable));
    for (const id of ids) shown.current.add(id);
    if (!counts) return;
    const isNewRevision = reported.current.revision !== revision;
    if (isNewRevision) reported.current = { revision, hunks: new Set() };
    const fresh = ids.filter((id) => !reported.current.hunks.has(id));
    if (fresh.length === 0 && !isNewRevision) return;
    for (const id of fresh) reported.current.hunks.add(id);
    // If this fails, a group decision on the command line leaves these hunks out, and names them.
    api.addShown(task, { revision, hunks: fresh }).catch(() => {});
  }

  const addWhole = useEffectEvent(() => isWhole && add(hunksOf(diff.files)));
  useEffect(() => void addWhole(), [diff.files, revision]);

  return { add, has: (hunk: Hunk) => isWhole || shown.current.has(hunk.id) };
}
