// Diffs for the model's tests, made from two texts as the engine would make them.

import { structuredPatch } from "diff";
import type { ChangedLines, Diff, DiffFile, Hunk } from "../../../api/types";
import { splitLines } from "./lines";
import type { Row } from "./rows";

/** "line 1" to "line N", with some replaced. An empty replacement deletes the line. */
export const numbered = (count: number, edits: Record<number, string> = {}) =>
  Array.from({ length: count }, (_, index) => edits[index + 1] ?? `line ${index + 1}\n`).join("");

export function runsOf(before: string, after: string): ChangedLines[] {
  const [old, now] = [splitLines(before), splitLines(after)];
  return structuredPatch("", "", before, after, "", "", { context: 0 }).hunks.map((run) => {
    const [from, at] = [run.oldStart - 1, run.newStart - 1];
    return {
      oldStart: run.oldLines ? run.oldStart : from,
      oldLines: run.oldLines,
      newStart: run.newLines ? run.newStart : at,
      newLines: run.newLines,
      removed: old.slice(from, from + run.oldLines).join(""),
      added: now.slice(at, at + run.newLines).join(""),
      contextBefore: now.slice(Math.max(0, at - 3), at).join(""),
      contextAfter: now.slice(at + run.newLines, at + run.newLines + 3).join(""),
      heading: null,
    };
  });
}

/** `states` override fields of the hunks, in order. */
export function fileOf(before: string, after: string, ...states: Partial<Hunk>[]): DiffFile {
  const hunks = runsOf(before, after).map(
    (run, index): Hunk => ({
      ...run,
      id: `h${run.oldStart}`,
      kind: before ? "lines" : "file",
      label: null,
      whitespaceOnly: false,
      decidable: true,
      divisible: true,
      decision: "pending",
      decidedBy: null,
      decidedIn: null,
      reason: null,
      rejectedLines: null,
      returned: false,
      sinceAccepted: null,
      ...states[index],
    }),
  );
  return {
    path: "a.txt",
    oldPath: null,
    status: before ? "modified" : "added",
    oldBlob: before ? "old" : null,
    newBlob: "new",
    newLineCount: splitLines(after).length,
    binary: false,
    generated: false,
    protected: false,
    hunks,
  };
}

export function diffOf(...files: DiffFile[]): Diff {
  const total = files.flatMap((file) => file.hunks).length;
  return {
    revision: 1,
    base: "base",
    tree: "tree",
    from: null,
    includesUpstream: false,
    fromConflicts: [],
    dropped: [],
    dependencies: [],
    lastReview: null,
    counts: {
      files: files.length,
      additions: 0,
      deletions: 0,
      total,
      pending: total,
      accepted: 0,
      rejected: 0,
      unread: total,
      dropped: 0,
    },
    warnings: [],
    findings: [],
    files,
  };
}

/** Rows in short: "4:5" is context with its old and new number, "-4" and "+5" are changes, "…9" is a gap. */
export function outline(rows: Row[]): string {
  const short = (row: Row) => {
    if (row.kind === "gap") return `…${row.gap.count}`;
    if (row.kind !== "lines") return row.kind;
    const cells = row.cells.map((line) => {
      if (line?.kind === "context") return `${line.old ?? ""}:${line.new}`;
      return line && (line.kind === "added" ? `+${line.new}` : `-${line.old}`);
    });
    return [...new Set(cells)].join("|");
  };
  return rows.map(short).join(" ");
}
