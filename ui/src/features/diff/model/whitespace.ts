// Makes changes of whitespace and line ends visible.

import { type LineEnd, lineEnd, splitLines } from "./lines";
import type { Line } from "./rows";
import type { Mark, Range } from "./spans";
import { counterpart } from "./words";

const END_NAMES: Record<LineEnd, string> = { lf: "LF", crlf: "CRLF", none: "No newline at end" };

/**
 * A label for a changed line's end, if the end is missing or differs from that of its counterpart or
 * neighbours.
 */
export function endSign(line: Line): string | null {
  const { change } = line;
  if (!change) return null;
  const end = lineEnd(line.text);
  // A symbolic link's target never has a line end, so that gets no label.
  if (end === "none") return change.hunk.kind === "lines" || change.hunk.divisible ? END_NAMES.none : null;
  const { contextBefore, contextAfter } = change.lines;
  const neighbour = splitLines(contextBefore).at(-1) ?? splitLines(contextAfter)[0] ?? change.added[0];
  const other = lineEnd(counterpart(line) ?? neighbour ?? line.text);
  return other === end || other === "none" ? null : END_NAMES[end];
}

/** The runs of spaces and of tabs within `ranges`. */
export function blanksIn(text: string, ranges: Range[]): Mark[] {
  return ranges.flatMap(([start, end]) =>
    [...text.slice(start, end).matchAll(/ +|\t/g)].map(
      ({ 0: run, index }): Mark => ({
        range: [start + index, start + index + run.length],
        name: run === "\t" ? "tab" : "spaces",
      }),
    ),
  );
}
