// Takes the cursor along when the reader scrolls, and tells the rest of the review what is in view.

import { useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import { hasLines } from "../model/blocks";
import { linesOf, type Row } from "../model/rows";
import { useReview } from "../state/useReview";
import type { Scroller } from "./scroller";

/** A hunk is shown by one of its changed lines, or by its block's header if it has none, as a rename doesn't. */
function hunksShownBy(row: Row) {
  const changes =
    row.kind === "block"
      ? row.block?.changes.filter((change) => !hasLines(change))
      : linesOf(row).map(({ change }) => change);
  return changes?.flatMap((change) => change?.hunk ?? []) ?? [];
}

export function useScrolling(scroller: Scroller, isScrolling: boolean) {
  const { layout, viewport, cursor, diff, shownHunks } = useReview();
  useImperativeHandle(viewport.list, () => ({
    shows: (block) => scroller.shows(layout, block),
    showsAnyOf: (rows) => scroller.showsAnyOf(rows),
    focus: () => scroller.element()?.focus(),
  }));

  const follow = useEffectEvent(() => {
    // A key has just moved the cursor, and the list has yet to scroll there.
    if (viewport.request.getState().target) return;
    const { block } = cursor.position();
    if (block && scroller.shows(layout, block)) return;
    const blocks = scroller.visibleRows().flatMap(({ index }) => layout.rows[index]?.block ?? []);
    const first = blocks.find((other) => scroller.shows(layout, other));
    if (first) cursor.moveWithoutScrolling(first);
  });
  const scrolled = useRef(false);
  useEffect(() => {
    if (isScrolling) scrolled.current = true;
    if (isScrolling) return;
    const onScreen = scroller.visibleRows().flatMap(({ index }) => layout.rows[index] ?? []);
    if (!diff.isWhole) shownHunks.add(onScreen.flatMap(hunksShownBy));
    // The cursor follows once the files that the reader has scrolled to are read.
    if (scrolled.current && !onScreen.some(({ file }) => file?.unloaded)) {
      scrolled.current = false;
      follow();
    }
  });

  // Takes the focus on mount, because the arrow and page keys scroll only the focused element.
  useEffect(() => {
    if (!document.activeElement?.matches("input, textarea")) scroller.element()?.focus();
    return () => scroller.stopSettling();
  }, [scroller]);
}
