// In a huge diff, a file's lines become rows only when the reader comes near them.

import { useState } from "react";
import type { DiffFile } from "../../../api/types";
import type { Bookmark } from "../../../state/place";
import { lineCountsOf } from "../model/files";

const HUGE_LINES = 10_000;
/** Files on each side that are laid out along with those on screen, so that scrolling seldom waits. */
const MARGIN = 10;

function isHuge(files: DiffFile[]) {
  const counts = files.map(lineCountsOf);
  return counts.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0) > HUGE_LINES;
}

/**
 * `reached` holds the paths that are laid out. It is null for a diff that was small when it opened, which is
 * laid out whole. It starts with the files at the reader's place.
 */
export function useLazyLayout(files: DiffFile[], { cursor, sight }: Bookmark) {
  const [reached, setReached] = useState<ReadonlySet<string> | null>(() =>
    isHuge(files) ? new Set([cursor?.path, sight?.path].filter((path) => path !== undefined)) : null,
  );
  return {
    reached,
    reach(onScreen: DiffFile[]) {
      const missing = onScreen.find(({ path }) => reached?.has(path) === false);
      if (!reached || !missing) return;
      const index = files.indexOf(missing);
      const near = [...onScreen, ...files.slice(Math.max(0, index - MARGIN), index + MARGIN)];
      setReached(new Set([...reached, ...near.map(({ path }) => path)]));
    },
  };
}
