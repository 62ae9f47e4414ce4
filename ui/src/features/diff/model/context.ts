// The unchanged lines of a file: their text, their old numbers, and which of them the reader has opened.

import type { ChangedLines, DiffFile } from "../../../api/types";
import type { Expansions } from "../../../state/place";
import { type Change, CONTEXT, firstLine, lineAfter } from "./blocks";
import { splitLines } from "./lines";
import type { Edge, Gap, Line } from "./rows";

/**
 * Names the top or bottom edge of a change by its old line number. That doesn't move when the worktree changes,
 * so opened context stays open.
 */
export const edgeKey = (direction: "up" | "down", change: Change) => `${direction} ${change.oldFirst}`;

export class Context {
  private readonly near = new Map<number, string>();
  private readonly runs: ChangedLines[];
  /** By change index, the last line that is opened below that change or any earlier one. */
  private readonly lastOpened: number[] = [];
  /** By change index, the first line that is opened above that change or any later one. */
  private readonly firstOpened: number[] = [];

  constructor(
    private readonly file: DiffFile,
    private readonly changes: Change[],
    expansions: Expansions,
    private readonly wholeText: readonly string[] | undefined,
  ) {
    const wholeFile = changes.filter((change) => change.hunk.kind === "file").map((change) => change.lines);
    this.runs = wholeFile.length > 0 ? wholeFile : file.hunks.filter((hunk) => hunk.kind === "lines");
    const opened = (key: string) => CONTEXT + (expansions[key] ?? 0);
    changes.forEach((change, index) => {
      this.remember(change);
      const last = lineAfter(change) - 1 + opened(edgeKey("down", change));
      this.lastOpened[index] = Math.max(last, this.lastOpened[index - 1] ?? 0);
    });
    for (const [index, change] of [...changes.entries()].reverse()) {
      const first = change.newFirst - opened(edgeKey("up", change));
      this.firstOpened[index] = Math.min(first, this.firstOpened[index + 1] ?? first);
    }
  }

  /**
   * The unchanged lines between change `index` and the one before it. An index past the last change gives the
   * end of the file.
   */
  before(index: number): { head: Line[]; gap: Gap | null; tail: Line[] } {
    const [above, below] = [this.changes[index - 1], this.changes[index]];
    const start = above ? lineAfter(above) : 1;
    const end = below ? below.newFirst : this.file.newLineCount + 1;
    const head = this.known(start, Math.min(end, (this.lastOpened[index - 1] ?? 0) + 1), 1);
    const gapStart = start + head.length;
    const tail = this.known(end - 1, Math.max(gapStart, this.firstOpened[index] ?? end) - 1, -1).reverse();
    const count = end - tail.length - gapStart;
    if (count <= 0) return { head, gap: null, tail };
    const edge = (direction: "up" | "down", change: Change | undefined, shown: Line[]): Edge | null =>
      change ? { key: edgeKey(direction, change), reach: shown.length - CONTEXT } : null;
    return { head, gap: { count, down: edge("down", above, head), up: edge("up", below, tail) }, tail };
  }

  /** The lines from `from` towards `stop`, ending early at the first whose text has not been loaded. */
  private known(from: number, stop: number, step: 1 | -1): Line[] {
    const lines: Line[] = [];
    for (let number = from; (stop - number) * step > 0; number += step) {
      const text = this.near.get(number) ?? this.wholeText?.[number - 1];
      if (text === undefined) break;
      lines.push({ kind: "context", text, old: this.oldNumber(number), new: number, change: null });
    }
    return lines;
  }

  private remember(change: Change) {
    const before = splitLines(change.lines.contextBefore);
    for (const [index, text] of before.entries())
      this.near.set(change.newFirst - before.length + index, text);
    const after = splitLines(change.lines.contextAfter);
    for (const [index, text] of after.entries()) this.near.set(lineAfter(change) + index, text);
  }

  /**
   * The old line number for a new one. Null inside a hunk that is folded or shown in part, where the old side
   * has no such line.
   */
  private oldNumber(number: number): number | null {
    let [low, high] = [0, this.runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const run = this.runs[middle];
      if (run && firstLine(run.newStart, run.newLines) <= number) low = middle + 1;
      else high = middle;
    }
    const [above, below] = [this.runs[low - 1], this.runs[low]];
    const after = above
      ? number - firstLine(above.newStart, above.newLines) - above.newLines
      : Number.POSITIVE_INFINITY;
    const before = below ? firstLine(below.newStart, below.newLines) - number : Number.POSITIVE_INFINITY;
    if (after < 0) return null;
    // The nearer change counts, because the diff since a review leaves out some of the changes between the two.
    if (below && before < after) return firstLine(below.oldStart, below.oldLines) - before;
    return above ? firstLine(above.oldStart, above.oldLines) + above.oldLines + after : number;
  }
}
