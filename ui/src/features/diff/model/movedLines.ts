// Puts a note at each end of a move, and leaves out the lines that moved unedited.

import { endOf, type MoveAt } from "./aids";
import type { Line } from "./rows";

/** Stands before the lines of a move, or in place of `count` of them. */
export interface MoveNote {
  kind: "move";
  at: MoveAt;
  line: number;
  count: number;
  isFirst: boolean;
}

/** `lines` are one side of a change. With `shown`, none is left out. */
export function withMoves(lines: Line[], moves: MoveAt[], shown: boolean): (Line | MoveNote)[] {
  const items: (Line | MoveNote)[] = [];
  let previous: MoveAt | undefined;
  for (const line of lines) {
    const [side, number] = line.new === null ? ["old", line.old ?? 0] : ["new", line.new];
    const has = ({ first, last }: { first: number; last: number }) => first <= number && number <= last;
    const isOf = (at: MoveAt) => at.side === side && has(endOf(at).lines);
    const at = previous && isOf(previous) ? previous : moves.find(isOf);
    const isFolded = at && !shown && !at.isOpen && endOf(at).folded.some(has);
    if (at && (at !== previous || (isFolded && items.at(-1)?.kind !== "move")))
      items.push({ kind: "move", at, line: number, count: 0, isFirst: at !== previous });
    const note = items.at(-1);
    if (isFolded && note?.kind === "move") note.count += 1;
    else items.push(line);
    previous = at;
  }
  return items;
}

/** Pairs the lines of the two sides. A move's note has a row to itself. */
export function sideBySide(removed: (Line | MoveNote)[], added: (Line | MoveNote)[]) {
  const rows: ((Line | null)[] | MoveNote)[] = [];
  let [left, right] = [0, 0];
  while (left < removed.length || right < added.length) {
    const [old = null, now = null] = [removed[left], added[right]];
    if (old?.kind === "move") {
      rows.push(old);
      left += 1;
    } else if (now?.kind === "move") {
      rows.push(now);
      right += 1;
    } else {
      rows.push([old, now]);
      left += 1;
      right += 1;
    }
  }
  return rows;
}
