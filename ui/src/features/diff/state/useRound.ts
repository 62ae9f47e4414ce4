import { useLayoutEffect, useMemo, useRef } from "react";
import { useStore } from "zustand";
import { queryClient } from "../../../api/cache";
import { diffQuery } from "../../../api/diffs";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Task } from "../../../api/types";
import { type PlaceStore, START } from "../../../state/place";
import { currentRound } from "../model/decisions";

/**
 * The round that the reader is in, once the diff has been read. One that began while they were away is read from
 * its start, unless a link has brought them.
 */
export function useRound(task: Task, place: PlaceStore, whole: PagedDiff | undefined, cameByLink: boolean) {
  const stored = useStore(place, (state) => state.round);
  const round = useMemo(() => whole && currentRound(whole, stored), [whole, stored]);
  const isPlaced = useRef(cameByLink);

  useLayoutEffect(() => {
    if (!round) return;
    const before = place.getState().round;
    if (round !== before) place.setState(before && !isPlaced.current ? { ...START, round } : { round });
    // A diff from an earlier visit is shown until the new one has been read.
    isPlaced.current ||= !queryClient.getQueryState(diffQuery(task, {}).queryKey)?.isInvalidated;
  });
  return round;
}
