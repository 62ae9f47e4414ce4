// Finds the reader's place again after the diff has changed under them.

import type { Block } from "./blocks";
import { needsDecision } from "./decisions";
import { comparePaths } from "./files";
import { linesOf, type Row } from "./rows";

/** The block that has one of its hunks, else the nearest in its file, else the next in the diff. */
export function sameBlock(blocks: Block[], was: Block): Block | undefined {
  const inFile = blocks.filter((block) => block.path === was.path);
  const ids = new Set(was.hunks.map((hunk) => hunk.id));
  const distance = (block: Block) => Math.abs(block.changes[0].oldFirst - was.changes[0].oldFirst);
  return (
    inFile.find((block) => block.key === was.key) ??
    inFile.find((block) => block.hunks.some((hunk) => ids.has(hunk.id))) ??
    inFile.sort((one, other) => distance(one) - distance(other))[0] ??
    blocks.find((block) => comparePaths(block.path, was.path) > 0) ??
    blocks.at(-1)
  );
}

/** The first block after `from`, going round, that has an undecided hunk other than those just decided. */
export function nextUndecided(blocks: Block[], from: Block | undefined, decided: readonly string[] = []) {
  const ids = new Set(decided);
  const start = from ? blocks.indexOf(from) : 0;
  const waits = (block: Block) => block.hunks.some((hunk) => needsDecision(hunk) && !ids.has(hunk.id));
  return blocks.find((block, index) => index >= start && waits(block)) ?? blocks.find(waits);
}

/** Enough neighbours to tell one closing brace from another. */
const NEIGHBOURS = [-2, -1, 1, 2, 3];

/** The index in `rows` of what was at `index` in `before`, or -1 if it is gone. A line is known by its text. */
export function sameRow(rows: Row[], before: Row[], index: number): number {
  const was = before[index];
  if (!was) return -1;
  const line = linesOf(was).at(-1);
  if (!line) return rows.findIndex((row) => row.key === was.key);

  const textAt = (list: Row[], at: number) => linesOf(list[at]).at(-1)?.text;
  const agreesAt = (at: number) => (step: number) => textAt(rows, at + step) === textAt(before, index + step);
  if (rows[index]?.key === was.key && [0, ...NEIGHBOURS].every(agreesAt(index))) return index;

  let best = { index: -1, score: Number.NEGATIVE_INFINITY };
  rows.forEach((row, at) => {
    if (row.kind !== "lines" || row.file?.path !== was.file?.path) return;
    const twin = row.cells.find((cell) => cell?.kind === line.kind && cell.text === line.text);
    if (!twin) return;
    const agreeing = NEIGHBOURS.filter(agreesAt(at)).length;
    const distance = Math.abs((twin.old ?? twin.new ?? 0) - (line.old ?? line.new ?? 0));
    const sameBaseLine = line.old !== null && distance === 0;
    const score = (sameBaseLine ? NEIGHBOURS.length + 1 : agreeing) - distance / (distance + 1);
    if (score > best.score) best = { index: at, score };
  });
  return best.index;
}
