// The diff is one flat list of rows, so that only those on screen need to exist in the page.

import type { PagedFile } from "../../../api/pagedDiff";
import type {
  AuditFinding,
  Comment,
  Group,
  Hunk,
  PlacedFinding,
  RejectedElsewhere,
} from "../../../api/types";
import type { DraftPlace } from "../../../state/draftKeys";
import type { ChapterMark, Lead } from "./aids";
import type { Block, Change } from "./blocks";
import type { MoveNote } from "./movedLines";

export interface Line {
  kind: "removed" | "added" | "context";
  /** With its line end. */
  text: string;
  old: number | null;
  new: number | null;
  change: Change | null;
}

/** Unchanged lines that are left out, and the edges of the changes from which they can be opened. */
export interface Gap {
  count: number;
  down: Edge | null;
  up: Edge | null;
}

/** The top or bottom edge of a change. `reach` is how many lines beyond the usual context are open there. */
export interface Edge {
  key: string;
  reach: number;
}

export type RowContent =
  | { kind: "file"; open: boolean }
  | { kind: "folded" }
  | { kind: "accepted"; hunks: Hunk[]; shown: boolean }
  /** Stands for the hunks that the filter for gaps leaves out. */
  | { kind: "filtered"; count: number }
  | { kind: "block" }
  /** Says what the group of its block is. */
  | { kind: "group"; lead: Lead }
  /** Stands for a file's members of groups. */
  | { kind: "grouped"; hunks: Hunk[]; groups: Group[]; shown: boolean }
  | { kind: "chapter"; mark: ChapterMark }
  | MoveNote
  /** Stands in for the blocks of a file that has not been read yet. */
  | { kind: "placeholder"; blocks: number; lines: number }
  /** One cell when unified, two when split. In a block of several hunks, `lead` is set on each hunk's first row. */
  | { kind: "lines"; cells: (Line | null)[]; lead: Hunk | null }
  | { kind: "gap"; gap: Gap }
  | { kind: "edited"; hunk: Hunk; againstBase: boolean }
  | { kind: "image"; change: Change }
  | { kind: "reason"; hunk: Hunk }
  | { kind: "rejectedElsewhere"; rejection: RejectedElsewhere }
  | { kind: "finding"; finding: AuditFinding; detached: boolean }
  | { kind: "placed"; placed: PlacedFinding; detached: boolean }
  | { kind: "thread"; root: Comment; detached: boolean }
  | { kind: "draft"; place: DraftPlace; detached: boolean }
  | { kind: "end" };

/** `file` is null for the threads above the first file. */
export type Row = RowContent & { key: string; file: PagedFile | null; block: Block | null };

export type RowOf<Kind extends Row["kind"]> = Extract<Row, { kind: Kind }>;

export function linesOf(row: Row | undefined): Line[] {
  if (row?.kind !== "lines") return [];
  const [left, right] = row.cells;
  return [left, right === left ? null : right].filter((line) => line != null);
}

export const changedLines = (change: Change): [removed: Line[], added: Line[]] => [
  change.removed.map((text, index) => ({
    kind: "removed",
    text,
    old: change.oldFirst + index,
    new: null,
    change,
  })),
  change.added.map((text, index) => ({
    kind: "added",
    text,
    old: null,
    new: change.newFirst + index,
    change,
  })),
];

export const hasChangedLine = (row: Row | undefined) => linesOf(row).some((line) => line.change);
