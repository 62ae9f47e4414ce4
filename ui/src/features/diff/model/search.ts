import type { DiffFile } from "../../../api/types";
import { fold, isAscii, withoutAccents } from "../../../lib/fold";
import type { FileView, Round } from "../../../state/place";
import { isAcceptedEarlier } from "./decisions";
import { type Line, linesOf, type Row } from "./rows";
import type { Range } from "./spans";

export interface Match {
  row: Row;
  /** The index of `row`. */
  index: number;
  /** Undefined if the file has not been read yet. `row` is then its header. */
  line: Line | undefined;
  start: number;
}

/** The search stops after this many matches. */
export const MATCH_LIMIT = 5000;

/** `wanted` is the query as `normalise` leaves it. */
export type Pattern = { wanted: string; normalise: (text: string) => string };

/** The query is plain text. Accents don't count, and case counts only if it has a capital. */
export function patternOf(query: string): Pattern | null {
  const normalise = query === query.toLowerCase() ? fold : withoutAccents;
  const wanted = normalise(query);
  return wanted === "" ? null : { wanted, normalise };
}

const isIn = (text: string, { wanted, normalise }: Pattern) => normalise(text).includes(wanted);

export function rangesOf(text: string, { wanted, normalise }: Pattern): Range[] {
  const plain = normalise(text);
  if (!plain.includes(wanted)) return [];
  // For each character of `plain`, the offset in `text` that it came from. Plain ASCII keeps its offsets.
  const offsets: number[] = [];
  if (!isAscii(text)) {
    for (const { 0: character, index } of text.matchAll(/./gsu))
      offsets.push(...Array(normalise(character).length).fill(index));
    offsets.push(text.length);
  }
  const ranges: Range[] = [];
  for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + wanted.length)) {
    ranges.push([offsets[at] ?? at, offsets[at + wanted.length] ?? at + wanted.length]);
  }
  return ranges;
}

/** `counts` is how many matches the engine found in each file. It serves for those that have no lines here. */
export function matchesIn(rows: Row[], pattern: Pattern, counts?: ReadonlyMap<string, number>): Match[] {
  const matches: Match[] = [];
  for (const [index, row] of rows.entries()) {
    const unread = row.kind === "file" && row.file?.unloaded ? (counts?.get(row.file.path) ?? 0) : 0;
    for (let n = 0; n < unread; n++) {
      matches.push({ row, index, line: undefined, start: 0 });
      if (matches.length === MATCH_LIMIT) return matches;
    }
    for (const line of linesOf(row)) {
      for (const [start] of rangesOf(line.text, pattern)) {
        matches.push({ row, index, line, start });
        if (matches.length === MATCH_LIMIT) return matches;
      }
    }
  }
  return matches;
}

/** What must be unfolded in the file to show its matches. A folded hunk has no rows, so its text is searched. */
export function unfoldingFor(
  file: DiffFile,
  pattern: Pattern | null,
  acceptedEarlier: Round["accepted"],
): FileView {
  if (!pattern) return {};
  const found = file.hunks.filter((hunk) => isIn(hunk.added, pattern) || isIn(hunk.removed, pattern));
  return {
    ...(found.length > 0 && { open: true, showGrouped: true }),
    ...(found.some((hunk) => isAcceptedEarlier(hunk, acceptedEarlier)) && { showAccepted: true }),
  };
}
