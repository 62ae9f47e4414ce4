// Evidence changes the reading order of a revision that is already on screen. The files reached by then stay.

import { type RefObject, useLayoutEffect, useState } from "react";
import { useStore } from "zustand";
import type { RevisionNumber } from "../../../api/types";
import { type PlaceStore, updateView, viewIn } from "../../../state/place";

const NO_FILES: readonly string[] = [];

export function useHeldOrder(
  place: PlaceStore,
  viewKey: string,
  newest: { revision: RevisionNumber; order: readonly string[] | undefined },
  onScreen: RefObject<string[]>,
) {
  const reached = useStore(place, (state) => viewIn(state, viewKey).reached ?? NO_FILES);
  const [drawn, setDrawn] = useState(newest);
  // The earlier order is drawn once more, while the files that it has put on screen are noted.
  const order =
    drawn.revision === newest.revision && newest.order ? (drawn.order ?? newest.order) : newest.order;

  useLayoutEffect(() => {
    if (drawn.revision === newest.revision && drawn.order === newest.order) return;
    if (order && newest.order && order.join("\0") !== newest.order.join("\0")) {
      const { pinned = NO_FILES } = viewIn(place.getState(), viewKey);
      const paths = [...new Set([...pinned, ...reached, ...order])];
      const last = paths.findLastIndex((path) => onScreen.current.includes(path));
      updateView(place, viewKey, { reached: paths.slice(0, last + 1) });
    }
    setDrawn(newest);
  });

  return { reached, order };
}
