import type { DiffFile } from "../../api/types";
import { isAcceptedEarlier, type Round } from "./decisions";
import type { FileView } from "./fileRows";
import { type Line, linesOf, type Row } from "./rows";
import type { Range } from "./spans";

export interface Match {
  row: Row;
  /** The row's. */
  index: number;
  line: Line;
  start: number;
}

/** Past this many, the reader needs a longer query more than a longer list. */
export const MATCH_LIMIT = 5000;

/** The query is plain text. Case counts only if it has a capital. */
export function patternOf(query: string): RegExp | null {
  if (query === "") return null;
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), query === query.toLowerCase() ? "gi" : "g");
}

export function rangesOf(text: string, pattern: RegExp): Range[] {
  return [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}

export function matchesIn(rows: Row[], pattern: RegExp): Match[] {
  const matches: Match[] = [];
  for (const [index, row] of rows.entries()) {
    for (const line of linesOf(row)) {
      if (line.text.search(pattern) < 0) continue;
      for (const [start] of rangesOf(line.text, pattern)) {
        if (matches.push({ row, index, line, start }) === MATCH_LIMIT) return matches;
      }
    }
  }
  return matches;
}

/** What must be unfolded for the file's matches to have rows. Folded hunks are searched by their text. */
export function unfoldingFor(
  file: DiffFile,
  pattern: RegExp | null,
  acceptedEarlier: Round["accepted"],
): FileView {
  if (!pattern) return {};
  const found = file.hunks.filter(
    (hunk) => hunk.added.search(pattern) >= 0 || hunk.removed.search(pattern) >= 0,
  );
  return {
    ...(found.length > 0 && { open: true }),
    ...(found.some((hunk) => isAcceptedEarlier(hunk, acceptedEarlier)) && { showAccepted: true }),
  };
}
