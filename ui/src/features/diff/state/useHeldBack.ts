// Keeps the aids from moving what the reader is looking at.

import { useLayoutEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { HunkId } from "../../../api/types";
import { type PlaceStore, updateView, viewIn } from "../../../state/place";
import { newMembers } from "../model/aids";
import { filesToShow } from "../model/files";
import { useHeldOrder } from "./useHeldOrder";

const NO_FILES: readonly string[] = [];
const NO_HUNKS: ReadonlySet<HunkId> = new Set();

export function useHeldBack(place: PlaceStore, viewKey: string, diff: PagedDiff, isWanted: boolean) {
  const pinned = useStore(place, (state) => viewIn(state, viewKey).pinned ?? NO_FILES);
  const onScreen = useRef<string[]>([]);
  const isMissing = diff.aids === undefined;

  // If the files were drawn without the aids, those wait until the files up to the last on screen are pinned.
  const [isLate, setLate] = useState(isMissing);
  if (isMissing && !isLate) setLate(true);
  useLayoutEffect(() => {
    if (isMissing || !isLate) return;
    const paths = filesToShow(diff.files, "").map(({ path }) => path);
    const reached = paths.findLastIndex((path) => onScreen.current.includes(path));
    if (isWanted) updateView(place, viewKey, { pinned: paths.slice(0, reached + 1) });
    setLate(false);
  });
  const aids = isWanted && !isLate ? diff.aids : undefined;
  const newest = { revision: diff.revision, order: aids?.reading.order };
  const { reached, order } = useHeldOrder(place, viewKey, newest, onScreen);

  // A new revision may make a group of hunks that are on screen.
  const [kept, setKept] = useState({ aids, open: NO_HUNKS });
  if (kept.aids !== aids) {
    const joined = kept.aids && aids ? newMembers(kept.aids, aids, onScreen.current) : [];
    setKept({ aids, open: joined.length > 0 ? new Set([...kept.open, ...joined]) : kept.open });
  }

  return {
    aids,
    pinned,
    reached,
    order,
    keptOpen: kept.open,
    release() {
      updateView(place, viewKey, { pinned: undefined, reached: undefined });
      setKept({ aids, open: NO_HUNKS });
    },
    noteOnScreen(paths: string[]) {
      onScreen.current = paths;
    },
  };
}
