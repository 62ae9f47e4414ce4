// Groups a file's hunks into the blocks that a reader decides with one key.

import type { ChangedLines, FileSummary, Hunk } from "../../../api/types";
import type { Lead } from "./aids";
import { splitLines } from "./lines";

/** Unchanged lines shown on each side of a change. The engine sends as many. */
export const CONTEXT = 3;

/** One run of changed lines as it is shown: a hunk, or one of its edits since it was accepted. */
export interface Change {
  hunk: Hunk;
  lines: ChangedLines;
  /** Its old side is the version that the person accepted, not the base. */
  againstAccepted: boolean;
  oldFirst: number;
  newFirst: number;
  removed: string[];
  added: string[];
}

export interface Block {
  key: string;
  path: string;
  hunks: Hunk[];
  changes: [Change, ...Change[]];
  /** The block stands for a whole folded file. `changes` then holds only the file's first change. */
  folded?: true;
  /** The block stands for a whole file that has not been read yet. It has no hunks, and its one change is blank. */
  unloaded?: FileSummary;
  /** The block stands for a whole group. Its one hunk is a member, whose lines it shows if they are the example. */
  lead?: Lead;
}

/** The first line of a range. For an empty range, a `git diff -U0` header names the line before it. */
export const firstLine = (start: number, count: number) => (count === 0 ? start + 1 : start);

/** The first line of the new text after a change. */
export const lineAfter = (change: Change) => change.newFirst + change.added.length;

export const hasLines = (change: Change) => change.removed.length + change.added.length > 0;

export function changesOf(hunk: Hunk, againstBase: boolean): Change[] {
  const since = againstBase ? null : hunk.sinceAccepted;
  const runs = since?.changes.length ? since.changes : [hunk];
  return runs.map((lines) => ({
    hunk,
    lines,
    againstAccepted: lines !== hunk || (since !== null && hunk.kind === "file" && hunk.added === ""),
    oldFirst: firstLine(lines.oldStart, lines.oldLines),
    newFirst: firstLine(lines.newStart, lines.newLines),
    removed: splitLines(lines.removed),
    added: splitLines(lines.added),
  }));
}

export const groupBlock = (path: string, lead: Lead, change: Change): Block => ({
  key: `${path}\0group ${lead.group.id}`,
  path,
  hunks: [change.hunk],
  changes: [change],
  lead,
});

/** Each of the `examples` is a block by itself, which stands for its group. */
export function blocksOf(path: string, changes: Change[], examples: Lead[] = []): Block[] {
  const blocks: Block[] = [];
  const keys = new Set<string>();
  let previous: Change | undefined;
  for (const change of changes) {
    const block = blocks.at(-1);
    const lead = examples.find(({ hunk }) => hunk === change.hunk.id);
    if (lead) blocks.push(groupBlock(path, lead, change));
    else if (block && !block.lead && previous && belongTogether(previous, change)) {
      block.changes.push(change);
      if (previous.hunk.id !== change.hunk.id) block.hunks.push(change.hunk);
    } else {
      const key = `${path}\0${change.hunk.id}`;
      blocks.push({
        key: keys.has(key) ? key + change.newFirst : key,
        path,
        hunks: [change.hunk],
        changes: [change],
      });
      keys.add(key);
    }
    previous = change;
  }
  return blocks;
}

/**
 * Nearby changes share a block. The changes of one hunk always do, however far apart, because a key decides the
 * whole hunk and must show all that it decides.
 */
function belongTogether(first: Change, second: Change): boolean {
  if (first.hunk.decidable !== second.hunk.decidable) return false;
  if (first.hunk.id === second.hunk.id) return true;
  const bothLines = first.hunk.kind === "lines" && second.hunk.kind === "lines";
  return bothLines && second.newFirst - lineAfter(first) <= 2 * CONTEXT;
}
