// Which words of a changed line differ from its counterpart. Worked out only for lines on screen.

import { diffArrays } from "diff";
import type { Change } from "./blocks";
import { withoutEnd } from "./lines";
import type { Line } from "./rows";
import type { Range } from "./spans";

const LONGEST_LINE = 1000;
const MOST_EDITS = 60;
/** Lines with a smaller share of text in common count as unrelated, and their words are not highlighted. */
const LEAST_SHARED = 0.4;
/** With more possible pairs than this, lines are paired by position and not by similarity. */
const MOST_PAIRS_TRIED = 400;

const wordsOf = (line: string) => withoutEnd(line).match(/[\p{L}\p{N}_]+|\s+|[=!<>&|+\-*/:]+|\S/gu) ?? [];

/** The line on the other side that this one is an edit of. */
export function counterpart(line: Line): string | undefined {
  const { change } = line;
  if (!change) return undefined;
  const { removed, added } = change;
  const pairsByPosition = removed.length === added.length || removed.length * added.length > MOST_PAIRS_TRIED;
  if (line.new === null) {
    const index = (line.old ?? 0) - change.oldFirst;
    return added[pairsByPosition ? index : (pairsOf(change)[index] ?? -1)];
  }
  const index = line.new - change.newFirst;
  return removed[pairsByPosition ? index : pairsOf(change).indexOf(index)];
}

export function changedWords(line: Line): Range[] {
  const other = counterpart(line);
  if (other === undefined || Math.max(other.length, line.text.length) > LONGEST_LINE) return [];
  const [before, after] = line.kind === "removed" ? [line.text, other] : [other, line.text];
  if (similarity(before, after) < LEAST_SHARED) return [];

  const ranges: Range[] = [];
  let offset = 0;
  for (const part of diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MOST_EDITS }) ?? []) {
    if (line.kind === "removed" ? part.added : part.removed) continue;
    const end = offset + part.value.join("").length;
    const last = ranges.at(-1);
    if (part.added || part.removed) {
      if (last && line.text.slice(last[1], offset).trim() === "") last[1] = end;
      else ranges.push([offset, end]);
    }
    offset = end;
  }
  return ranges;
}

const paired = new WeakMap<Change, number[]>();

/** For each removed line, the index of the most similar added line after the last one paired, or -1. */
function pairsOf(change: Change): number[] {
  let next = 0;
  const pairs =
    paired.get(change) ??
    change.removed.map((before) => {
      const scores = change.added.map((after, index) => (index < next ? 0 : similarity(before, after)));
      const best = Math.max(0, ...scores);
      if (best < LEAST_SHARED) return -1;
      next = scores.indexOf(best) + 1;
      return next - 1;
    });
  paired.set(change, pairs);
  return pairs;
}

function similarity(one: string, other: string): number {
  const visible = (line: string) => wordsOf(line.slice(0, LONGEST_LINE)).filter((word) => word.trim() !== "");
  const [first, second] = [visible(one), visible(other)];
  const total = first.join("").length + second.join("").length;
  let shared = 0;
  for (const word of first) {
    const index = second.indexOf(word);
    if (index >= 0) shared += 2 * second.splice(index, 1).join("").length;
  }
  return total === 0 ? 1 : shared / total;
}
