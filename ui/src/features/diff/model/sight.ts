// What is on screen as a value, and the scroll offset at which any layout shows the same.

import type { Anchor, Sight } from "../../../state/place";
import type { Block } from "./blocks";
import { bookmarkBlock, bookmarkRow, sameBlock, sameRow } from "./bookmarks";
import type { Layout } from "./layout";
import { hasChangedLine } from "./rows";

/** A row on screen, and its distance from the top of the view. */
export type Visible = { index: number; offset: number };

/** Finding a row again searches its file, so only a few are tried, spread over the screen. */
const MOST_ANCHORS = 6;

export function sightOf({ rows }: Layout, onScreen: Visible[], cursor: Block | undefined): Sight {
  // A file that has not been read will change its height, so the rows beside it are the ones to hold still.
  const loaded = onScreen.filter(({ index }) => !rows[index]?.file?.unloaded);
  const visible = loaded.length > 0 ? loaded : onScreen;
  function anchors(some: Visible[]): Anchor[] {
    const stride = Math.ceil(some.length / MOST_ANCHORS);
    return some
      .filter((_, n) => n % stride === 0)
      .map(({ index, offset }) => ({ row: bookmarkRow(rows, index), offset }));
  }
  const first = rows[visible[0]?.index ?? -1];
  const ofCursor = visible.filter(({ index }) => cursor && rows[index]?.block === cursor);
  const changed = ofCursor.filter(({ index }) => hasChangedLine(rows[index]));
  const inFirstFile = visible.filter(
    ({ index }) => rows[index]?.file === first?.file && rows[index]?.kind !== "end",
  );
  return {
    atCursor: [...anchors(changed), ...anchors(ofCursor)],
    atTop: anchors(inFirstFile.length > 0 ? inFirstFile : visible),
    block: first?.block ? bookmarkBlock(first.block) : undefined,
    path: first?.file?.path,
  };
}

/**
 * The row to scroll by, and where to put it. `holding` says which row stays in place if rows have come or gone
 * between the two. With only its block or file left, the offset is undefined.
 */
export function findSight(
  layout: Layout,
  sight: Sight,
  holding: "cursor" | "top",
): { index: number; offset?: number } | undefined {
  const anchors = holding === "cursor" ? [...sight.atCursor, ...sight.atTop] : sight.atTop;
  for (const { row, offset } of anchors) {
    const index = sameRow(layout, row);
    const found = layout.rows[index];
    // A header that stuck to the top has nothing left to stick to once its file is folded.
    if (found?.kind === "file" && !found.open) return { index, offset: Math.max(offset, 0) };
    if (found) return { index, offset };
  }
  const block = sight.block && sameBlock(layout.blocks, sight.block);
  const extent = layout.extents.get(block ?? sight.path ?? "");
  return extent && { index: extent.first };
}

/** Whether the cursor was on screen, and none of its rows is left. */
export const hasLostCursor = (layout: Layout, { atCursor }: Sight) =>
  atCursor.length > 0 && atCursor.every(({ row }) => sameRow(layout, row) < 0);
