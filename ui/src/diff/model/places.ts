// Where threads and drafts go among a file's rows.

import type { Comment, Diff, DiffFile, Finding, Hunk, PlacedFinding, Side } from "../../api/types";
import { findingKey } from "../../audit/findings";
import { placedKey } from "../../workflows/standing";
import type { Block } from "./blocks";
import { withoutEnd } from "./lines";
import { changedLines, type Line, linesOf, type Row, type RowContent } from "./rows";

/** What an unsent comment is about. It is the draft's key, so it comes back with the draft. */
export interface DraftPlace {
  file: string;
  revision: number;
  /** Null for the file as a whole. */
  lines: { side: Side; first: number; last: number; code: string } | null;
}

const PREFIX = "inline:";
const CODE_KEPT = 80;

export const draftKey = (place: DraftPlace) =>
  PREFIX + JSON.stringify([place.file, place.revision, place.lines]);

export function draftPlace(key: string): DraftPlace | null {
  if (!key.startsWith(PREFIX)) return null;
  try {
    const [file, revision, lines] = JSON.parse(key.slice(PREFIX.length));
    return typeof file === "string" && typeof revision === "number"
      ? { file, revision, lines: lines ?? null }
      : null;
  } catch {
    return null;
  }
}

const codeOf = (line: Line) => withoutEnd(line.text).trim().slice(0, CODE_KEPT);

/** The engine numbers the old side by the base, which is not what every diff has there. */
function numberOn(side: Side, line: Line, diff: Pick<Diff, "from">): number | null {
  if (side === "new") return line.new;
  return diff.from === null && !line.change?.againstAccepted ? line.old : null;
}

/** A comment on some lines goes on the new side if they have one, else the old, else the file. */
export function placeOn(path: string, lines: Line[], diff: Pick<Diff, "from" | "revision">): DraftPlace {
  for (const side of ["new", "old"] as const) {
    const numbered = lines.filter((line) => numberOn(side, line, diff) !== null);
    const [first, last] = [numbered[0], numbered.at(-1)];
    if (!first || !last) continue;
    const range = { side, first: first[side] ?? 0, last: last[side] ?? 0, code: codeOf(last) };
    return { file: path, revision: diff.revision, lines: range };
  }
  return { file: path, revision: diff.revision, lines: null };
}

/** A comment on a whole-file hunk is on the file. Any other is on the changed lines of `hunks`. */
export function placeOfBlock(block: Block, hunks: Hunk[], diff: Pick<Diff, "from" | "revision">): DraftPlace {
  const changes = block.changes.filter(
    ({ hunk, againstAccepted }) => hunks.includes(hunk) && (hunk.kind === "lines" || againstAccepted),
  );
  return placeOn(
    block.path,
    block.folded ? [] : changes.flatMap((change) => changedLines(change).flat()),
    diff,
  );
}

export interface Notes {
  findings: Finding[];
  placed: PlacedFinding[];
  threads: Comment[];
  drafts: DraftPlace[];
}

/** `current` is false when the new side is an earlier revision, which threads' lines are not of. */
export type Viewpoint = Pick<Diff, "from" | "revision"> & { current: boolean };

/** Puts each note under its line. One whose line is not among the rows goes under the file's header. */
export function withNotes(rows: Row[], file: DiffFile | null, notes: Notes, view: Viewpoint): Row[] {
  const under = new Map<number, Row[]>();
  const put = (index: number, key: string, content: RowContent) => {
    const at = Math.max(index, 0);
    under.set(at, [...(under.get(at) ?? []), { ...content, key, file, block: rows[at]?.block ?? null }]);
  };
  for (const finding of notes.findings) {
    const index = finding.line === null ? -1 : rowAt(rows, "new", finding.line, view);
    put(index, findingKey(finding), { kind: "finding", finding, detached: index < 0 });
  }
  for (const placed of notes.placed) {
    const index = placed.line === null || !view.current ? -1 : rowAt(rows, "new", placed.line, view);
    put(index, placedKey(placed), { kind: "placed", placed, detached: index < 0 });
  }
  for (const root of notes.threads) {
    const number = view.current ? (root.endLine ?? root.line) : null;
    const index = number === null ? -1 : rowAt(rows, root.side, number, view);
    put(index, `thread ${root.id}`, { kind: "thread", root, detached: index < 0 });
  }
  for (const place of notes.drafts) {
    const index = draftRow(rows, place, view);
    put(index, draftKey(place), { kind: "draft", place, detached: index < 0 });
  }
  if (under.size === 0) return rows;
  if (rows.length === 0) return under.get(0) ?? [];
  return rows.flatMap((row, index) => {
    const added = under.get(index);
    return added ? [row, ...added] : row;
  });
}

function rowAt(rows: Row[], side: Side, number: number, view: Viewpoint): number {
  return rows.findIndex((row) => linesOf(row).some((line) => numberOn(side, line, view) === number));
}

/** In a later revision a draft follows its last line's text to the nearest line that has it. */
function draftRow(rows: Row[], { lines, revision }: DraftPlace, view: Viewpoint): number {
  if (!lines) return -1;
  if (revision === view.revision) return rowAt(rows, lines.side, lines.last, view);
  let [best, least] = [-1, Number.POSITIVE_INFINITY];
  rows.forEach((row, index) => {
    for (const line of linesOf(row)) {
      const distance = Math.abs((numberOn(lines.side, line, view) ?? Number.NaN) - lines.last);
      if (distance < least && codeOf(line) === lines.code) [best, least] = [index, distance];
    }
  });
  return best;
}
