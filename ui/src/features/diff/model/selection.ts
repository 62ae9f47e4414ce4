// Lines picked in the gutter.

import type { Hunk, LineNumbers } from "../../../api/types";
import type { Selection } from "../../../state/place";
import type { Extent } from "./layout";
import { type Line, linesOf, type Row } from "./rows";

export interface Picked {
  path: string;
  lines: Line[];
  extent: Extent;
  /**
   * The changed lines among `lines`, grouped by hunk. Empty if any of those hunks can't be decided line by
   * line.
   */
  parts: { hunk: Hunk; numbers: LineNumbers }[];
}

export function pick(rows: Row[], selection: Selection): Picked | null {
  const ends = [selection.anchor, selection.head].map((key) => rows.findIndex((row) => row.key === key));
  const path = rows[ends[0] ?? -1]?.file?.path;
  if (path === undefined || ends.includes(-1)) return null;
  const extent = { first: Math.min(...ends), last: Math.max(...ends) };
  const lines = rows
    .slice(extent.first, extent.last + 1)
    .filter((row) => row.file?.path === path)
    .flatMap((row) =>
      row.kind === "lines" && selection.cell !== null ? (row.cells[selection.cell] ?? []) : linesOf(row),
    );
  return lines.length > 0 ? { path, lines, extent, parts: partsOf(lines) } : null;
}

function partsOf(lines: Line[]): Picked["parts"] {
  const parts = new Map<string, Picked["parts"][number]>();
  for (const { change, old, new: added } of lines) {
    if (!change) continue;
    const { hunk } = change;
    // The engine numbers an edited hunk's lines against its accepted version.
    if (!hunk.decidable || !hunk.divisible || (hunk.sinceAccepted && !change.againstAccepted)) return [];
    const part = parts.get(hunk.id) ?? { hunk, numbers: { removed: [], added: [] } };
    parts.set(hunk.id, part);
    if (added !== null) part.numbers.added.push(added);
    else if (old !== null) part.numbers.removed.push(old);
  }
  return [...parts.values()];
}
