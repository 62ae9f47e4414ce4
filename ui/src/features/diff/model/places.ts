// Where threads and drafts go among a file's rows.

import type { AuditFinding, Comment, Diff, DiffFile, Hunk, PlacedFinding, Side } from "../../../api/types";
import { type DraftPlace, draftKey } from "../../../state/draftKeys";
import { findingKey } from "../../../widgets/findings/audit";
import { placedKey } from "../../../widgets/workflows/status";
import type { Block } from "./blocks";
import { withoutEnd } from "./lines";
import { changedLines, type Line, linesOf, type Row, type RowContent } from "./rows";

const CODE_KEPT = 80;

const codeOf = (line: Line) => withoutEnd(line.text).trim().slice(0, CODE_KEPT);

/**
 * The line's number as the engine knows it. The engine's old side is always the base, so a line of any other
 * old side has none.
 */
function numberOn(side: Side, line: Line, diff: Pick<Diff, "from">): number | null {
  if (side === "new") return line.new;
  return diff.from === null && !line.change?.againstAccepted ? line.old : null;
}

/** A comment goes on the lines' new side if they have one, else on their old side, else on the whole file. */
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

/**
 * A comment on a folded file or a whole-file hunk goes on the file. Any other goes on the changed lines of
 * `hunks`.
 */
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
  findings: AuditFinding[];
  placed: PlacedFinding[];
  threads: Comment[];
  drafts: DraftPlace[];
}

/**
 * Which diff is shown. `current` is false for an earlier revision, to which the line numbers of threads don't
 * apply.
 */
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
    const { index, isOnItsLine } = draftRow(rows, place, view);
    put(index, draftKey(place), { kind: "draft", place, detached: !isOnItsLine });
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

/**
 * The row that a draft goes under. In a later revision, that is the nearest line with the text of the draft's last
 * line. If there is none, it is the nearest line of all, so that the draft stays where it was being typed.
 */
function draftRow(rows: Row[], { lines, revision, reasonFor }: DraftPlace, view: Viewpoint) {
  // A reason with no lines is about a hunk that is the whole file, so it goes in that hunk's block.
  if (!lines)
    return { index: reasonFor ? rows.findIndex(({ kind }) => kind === "block") : -1, isOnItsLine: false };
  const nearest = (fits: (line: Line) => boolean) => {
    let best = { index: -1, distance: Number.POSITIVE_INFINITY };
    rows.forEach((row, index) => {
      for (const line of linesOf(row)) {
        const distance = Math.abs((numberOn(lines.side, line, view) ?? Number.NaN) - lines.last);
        if (distance < best.distance && fits(line)) best = { index, distance };
      }
    });
    return best.index;
  };
  const own =
    revision === view.revision
      ? rowAt(rows, lines.side, lines.last, view)
      : nearest((line) => codeOf(line) === lines.code);
  return own >= 0 ? { index: own, isOnItsLine: true } : { index: nearest(() => true), isOnItsLine: false };
}
