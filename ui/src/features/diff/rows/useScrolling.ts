// Takes the cursor along when the reader scrolls, and tells the rest of the review what is in view.

import { useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import { useReview } from "../state/useReview";
import type { Scroller } from "./scroller";

export function useScrolling(scroller: Scroller, isScrolling: boolean) {
  const { layout, viewport, cursor } = useReview();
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
    if (scrolled.current && !isScrolling) follow();
    scrolled.current = isScrolling;
  }, [isScrolling]);

  // Takes the focus on mount, because the arrow and page keys scroll only the focused element.
  useEffect(() => {
    if (!document.activeElement?.matches("input, textarea")) scroller.element()?.focus();
    return () => scroller.stopSettling();
  }, [scroller]);
}
