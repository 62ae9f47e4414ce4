// What stands for a file whose page has not been read yet, so that it has its room and the cursor can stop at it.

import type { PagedFile } from "../../../api/pagedDiff";
import type { FileSummary, Hunk } from "../../../api/types";
import { type Block, type Change, CONTEXT } from "./blocks";
import type { FileLayout, FileOptions } from "./fileRows";
import type { Row } from "./rows";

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

/** The file's header, and if it is open one blank row, about as tall as the file will be. */
export function layOutUnloaded(file: PagedFile, summary: FileSummary, options: FileOptions): FileLayout {
  const { path } = file;
  const key = placeholderKey(path);
  const lead = options.aids?.leads[0];
  const block: Block = {
    key,
    path,
    hunks: [],
    changes: [NO_CHANGE],
    unloaded: summary,
    ...(lead && { lead }),
  };
  const open = options.open ?? !file.generated;
  const header: Row = { kind: "file", open, key: `${path}\0file`, file, block: open ? null : block };
  if (!open) return { rows: [header], blocks: [block] };

  const accepted = options.showAccepted
    ? []
    : summary.accepted?.filter((id) => options.acceptedEarlier.has(id));
  const folded = new Set([...(accepted ?? []), ...(options.showGrouped ? [] : (options.aids?.folded ?? []))]);
  const blocks = summary.hunks - folded.size + (options.aids?.leads.length ?? 0);
  // The cursor passes over a file in which every hunk is folded.
  if (blocks === 0) {
    return { rows: [header, { kind: "placeholder", blocks, lines: 0, key, file, block: null }], blocks: [] };
  }
  const lines = Math.round((likelyLines(summary, options.split) * blocks) / summary.hunks);
  return { rows: [header, { kind: "placeholder", blocks, lines, key, file, block }], blocks: [block] };
}

/** About how many rows of code the file will have. */
function likelyLines({ status, additions, deletions, hunks }: FileSummary, split: boolean) {
  const changed = split ? Math.max(additions, deletions) : additions + deletions;
  return status === "added" || status === "deleted" ? changed : changed + 2 * CONTEXT * hunks;
}
