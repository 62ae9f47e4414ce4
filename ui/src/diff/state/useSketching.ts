// In a huge diff, a file's lines become rows only when the reader comes near them.

import { useState } from "react";
import type { DiffFile } from "../../api/types";
import { lineCountsOf } from "../model/files";

const HUGE_LINES = 10_000;
/** Files on each side that are laid out along with those on screen, so that scrolling seldom waits. */
const MARGIN = 10;

function isHuge(files: DiffFile[]) {
  const counts = files.map(lineCountsOf);
  return counts.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0) > HUGE_LINES;
}

/** `reached` is null for a diff that was small when it opened, which stays laid out whole. */
export function useSketching(files: DiffFile[]) {
  const [reached, setReached] = useState<ReadonlySet<string> | null>(() =>
    isHuge(files) ? new Set() : null,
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
