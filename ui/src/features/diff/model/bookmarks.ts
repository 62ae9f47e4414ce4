// Finds the reader's place again after the diff has changed under them, or the page has been loaded again.

import type { Group, HunkId } from "../../../api/types";
import type { BlockBookmark, RowBookmark } from "../../../state/place";
import type { Block } from "./blocks";
import { idsOf, needsDecision, progressInSummary } from "./decisions";
import { comparePaths } from "./files";
import type { Layout } from "./layout";
import { linesOf, type Row } from "./rows";
import { placeholderKey } from "./unloaded";

/** A bookmark is stored, so it keeps only this much of a large block and of a long line. */
const HUNKS_KEPT = 20;
const TEXT_KEPT = 200;

export const bookmarkBlock = ({ key, path, hunks, changes }: Block): BlockBookmark => ({
  key,
  path,
  hunks: idsOf(hunks.slice(0, HUNKS_KEPT)),
  oldFirst: changes[0].oldFirst,
});

/**
 * Finds the block that `was` has become: one that has a hunk of it or stands for its group, else the nearest in its file, else the next
 * in the diff.
 */
export function sameBlock(blocks: Block[], was: BlockBookmark): Block | undefined {
  const inFile = blocks.filter((block) => block.path === was.path);
  const distance = (block: Block) => Math.abs(block.changes[0].oldFirst - was.oldFirst);
  return (
    inFile.find((block) => block.key === was.key) ??
    inFile.find((block) => block.hunks.some((hunk) => was.hunks.includes(hunk.id))) ??
    blocks.find(({ lead }) => lead?.group.hunkIds.some((id) => was.hunks.includes(id))) ??
    nearestBlock(blocks, was.path, distance)
  );
}

/** The block of the file with the least `distance`. If the file has none, the next in the diff, or else the last. */
export function nearestBlock(blocks: Block[], path: string, distance: (block: Block) => number) {
  const inFile = blocks.filter((block) => block.path === path);
  return (
    inFile.sort((one, other) => distance(one) - distance(other))[0] ??
    blocks.find((block) => comparePaths(block.path, path) > 0) ??
    blocks.at(-1)
  );
}

/**
 * The first block from `from` on, wrapping around, that has an undecided hunk which is not among `decided`. A group's
 * block has all of its members.
 */
export function nextUndecided(
  blocks: Block[],
  from: Block | undefined,
  decided: readonly string[] = [],
  undecidedIn: (group: Group) => HunkId[] = () => [],
) {
  const ids = new Set(decided);
  const start = from ? blocks.indexOf(from) : 0;
  function waits({ hunks, unloaded, lead }: Block) {
    if (lead && undecidedIn(lead.group).some((id) => !ids.has(id))) return true;
    if (unloaded) return progressInSummary(unloaded).unread > 0;
    return hunks.some((hunk) => needsDecision(hunk) && !ids.has(hunk.id));
  }
  return blocks.find((block, index) => index >= start && waits(block)) ?? blocks.find(waits);
}

/** Offsets of the rows that are compared too, enough to tell one closing brace from another. */
const NEIGHBOURS = [-2, -1, 1, 2, 3];

const textAt = (rows: Row[], index: number) => linesOf(rows[index]).at(-1)?.text.slice(0, TEXT_KEPT) ?? null;

export function bookmarkRow(rows: Row[], index: number): RowBookmark {
  const row = rows[index];
  const line = linesOf(row).at(-1);
  const neighbours = NEIGHBOURS.map((step) => textAt(rows, index + step));
  return {
    key: row?.key ?? "",
    index,
    path: row?.file?.path,
    line: line && {
      kind: line.kind,
      text: line.text.slice(0, TEXT_KEPT),
      old: line.old,
      new: line.new,
      neighbours,
    },
  };
}

/** The index of the bookmarked row, or -1 if it is gone. */
export function sameRow({ rows, extents }: Layout, { key, index, path, line }: RowBookmark): number {
  if (path !== undefined && key === placeholderKey(path)) {
    // The row under the file's header, which takes the placeholder's position once the file is read.
    const file = extents.get(path);
    return file ? file.first + 1 : -1;
  }
  if (!line) return rows[index]?.key === key ? index : rows.findIndex((row) => row.key === key);

  const agreeingAt = (at: number) =>
    NEIGHBOURS.filter((step, n) => textAt(rows, at + step) === line.neighbours[n]).length;
  const isUnmoved = rows[index]?.key === key && textAt(rows, index) === line.text;
  if (isUnmoved && agreeingAt(index) === NEIGHBOURS.length) return index;

  let best = { index: -1, score: Number.NEGATIVE_INFINITY };
  const { first, last } = extents.get(path ?? "") ?? { first: 0, last: 0 };
  for (let at = first; at < last; at++) {
    const twin = linesOf(rows[at]).find(
      (it) => it.kind === line.kind && it.text.slice(0, TEXT_KEPT) === line.text,
    );
    if (!twin) continue;
    const distance = Math.abs((twin.old ?? twin.new ?? 0) - (line.old ?? line.new ?? 0));
    const sameBaseLine = line.old !== null && distance === 0;
    // Another line of the base with the same text is another line.
    if (line.old !== null && twin.old !== null && !sameBaseLine && agreeingAt(at) < NEIGHBOURS.length)
      continue;
    // The same line of the base beats any number of matching neighbours. Distance, scaled to under 1, breaks ties.
    const score = (sameBaseLine ? NEIGHBOURS.length + 1 : agreeingAt(at)) - distance / (distance + 1);
    if (score > best.score) best = { index: at, score };
  }
  return best.index;
}
