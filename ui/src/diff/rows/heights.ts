import type { Row } from "../model/rows";

export const FILE_HEADER = 36;
export const BLOCK_HEADER = 32;

/** Rows are measured once they are in the page. A good guess keeps the scroll bar steady until then. */
export const LIKELY_HEIGHT: Record<Row["kind"], number> = {
  file: FILE_HEADER,
  block: BLOCK_HEADER,
  lines: 20,
  gap: 24,
  folded: 32,
  accepted: 32,
  edited: 28,
  reason: 36,
  image: 300,
  finding: 45,
  placed: 72,
  thread: 78,
  draft: 104,
  end: 18,
};
