import type { Row } from "../model/rows";

export const FILE_HEADER = 36;
export const BLOCK_HEADER = 32;

/** Rows are measured once they are in the page. A good guess keeps the scroll bar steady until then. */
const LIKELY_HEIGHT: Record<Exclude<Row["kind"], "placeholder">, number> = {
  file: FILE_HEADER,
  block: BLOCK_HEADER,
  lines: 20,
  gap: 24,
  group: 32,
  grouped: 32,
  chapter: 30,
  move: 28,
  folded: 32,
  accepted: 32,
  filtered: 32,
  edited: 28,
  reason: 36,
  rejectedElsewhere: 66,
  image: 300,
  finding: 45,
  placed: 72,
  thread: 78,
  draft: 104,
  end: 18,
};

export function likelyHeight(row: Row | undefined) {
  const { gap, block, lines } = LIKELY_HEIGHT;
  if (row?.kind === "placeholder") return gap + row.blocks * (block + gap) + row.lines * lines;
  return LIKELY_HEIGHT[row?.kind ?? "lines"];
}
