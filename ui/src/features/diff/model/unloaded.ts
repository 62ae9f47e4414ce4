// What stands for a file whose page has not been read yet, so that it has its room and the cursor can stop at it.

import type { FileSummary, Hunk } from "../../../api/types";
import { type Block, type Change, CONTEXT } from "./blocks";

const NO_HUNK: Hunk = {
  id: "",
  kind: "file",
  oldStart: 0,
  oldLines: 0,
  newStart: 0,
  newLines: 0,
  removed: "",
  added: "",
  contextBefore: "",
  contextAfter: "",
  heading: null,
  label: null,
  whitespaceOnly: false,
  decidable: false,
  divisible: false,
  decision: "pending",
  decidedBy: null,
  decidedIn: null,
  reason: null,
  rejectedLines: null,
  returned: false,
  sinceAccepted: null,
};

const NO_CHANGE: Change = {
  hunk: NO_HUNK,
  lines: NO_HUNK,
  againstAccepted: false,
  oldFirst: 0,
  newFirst: 0,
  removed: [],
  added: [],
};

export const placeholderKey = (path: string) => `${path}\0placeholder`;

export const unloadedBlock = (summary: FileSummary): Block => ({
  key: placeholderKey(summary.path),
  path: summary.path,
  hunks: [],
  changes: [NO_CHANGE],
  unloaded: summary,
});

/** About how many rows of code the file will have. */
export function likelyLines({ status, additions, deletions, hunks }: FileSummary, split: boolean) {
  const changed = split ? Math.max(additions, deletions) : additions + deletions;
  return status === "added" || status === "deleted" ? changed : changed + 2 * CONTEXT * hunks;
}
