import type { DiffFile } from "../../api/types";
import { type Line, linesOf, type Row } from "./rows";
import type { Range } from "./spans";

export interface Match {
  row: Row;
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
  for (const row of rows) {
    for (const line of linesOf(row)) {
      if (line.text.search(pattern) < 0) continue;
      for (const [start] of rangesOf(line.text, pattern)) {
        if (matches.push({ row, line, start }) === MATCH_LIMIT) return matches;
      }
    }
  }
  return matches;
}

/** Folded hunks have no rows, so they are searched by their text. */
export function hunksMatching(file: DiffFile, pattern: RegExp) {
  return file.hunks.filter((hunk) => hunk.added.search(pattern) >= 0 || hunk.removed.search(pattern) >= 0);
}
