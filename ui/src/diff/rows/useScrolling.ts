// Keeps the cursor and the view together, whichever of them moves.

import type { Virtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { Block } from "../model/blocks";
import type { Extent } from "../model/layout";
import { useReview } from "../state/useReview";
import type { Target } from "../state/useViewport";
import { BLOCK_HEADER, FILE_HEADER } from "./heights";

export type List = Virtualizer<HTMLElement, Element>;

/** How far down the view a target is put, so that what leads up to it shows too. */
const READING_LINE = 0.2;
const MARGIN = 60;
/** Less of a block than this, such as only its header, is not enough to decide it by. */
const LEAST_IN_VIEW = 30;

export function useScrolling(list: List) {
  const { layout, viewport, cursor } = useReview();
  const span = ({ first, last }: Extent) => ({
    top: list.measurementsCache[first]?.start ?? 0,
    bottom: list.measurementsCache[last]?.end ?? 0,
  });
  const view = () => {
    const { scrollTop = 0, clientHeight = 0 } = list.scrollElement ?? {};
    return { top: scrollTop, bottom: scrollTop + clientHeight, height: clientHeight };
  };

  function shows(block: Block) {
    const extent = layout.extents.get(block);
    if (!extent) return false;
    const [rows, seen] = [span(extent), view()];
    const covered = block.folded ? 0 : FILE_HEADER;
    return Math.min(rows.bottom, seen.bottom) - Math.max(rows.top, seen.top + covered) >= LEAST_IN_VIEW;
  }

  function showsAnyOf(extent: Extent) {
    const [rows, seen] = [span(extent), view()];
    return rows.bottom > seen.top + FILE_HEADER + BLOCK_HEADER && rows.top < seen.bottom;
  }

  useImperativeHandle(viewport.list, () => ({ shows, showsAnyOf, focus: () => list.scrollElement?.focus() }));

  const reveal = useEffectEvent(({ find, align }: Target) => {
    const extent = find(layout);
    if (!extent) return;
    const [rows, seen] = [span(extent), view()];
    const kind = layout.rows[extent.first]?.kind;
    const covered = kind === "file" ? 0 : FILE_HEADER + (kind === "block" ? 0 : BLOCK_HEADER);
    const [above, below] = [rows.top < seen.top + covered, rows.bottom > seen.bottom];
    const spare = seen.height - (rows.bottom - rows.top);
    if (align === "top") list.scrollToOffset(rows.top);
    else if (align === "near" && above) list.scrollToOffset(rows.top - covered);
    else if (align === "near" && rows.bottom > seen.bottom - MARGIN)
      list.scrollToOffset(rows.bottom + MARGIN - seen.height);
    else if (above || below)
      list.scrollToOffset(rows.top - Math.max(covered, Math.min(seen.height * READING_LINE, spare)));
  });
  const { target } = viewport;
  useLayoutEffect(() => {
    if (target) reveal(target);
  }, [target]);

  const follow = useEffectEvent(() => {
    if (cursor.block && shows(cursor.block)) return;
    const blocks = list.getVirtualItems().flatMap(({ index }) => layout.rows[index]?.block ?? []);
    const first = blocks.find(shows);
    if (first) cursor.rest(first);
  });
  const scrolled = useRef(false);
  const { isScrolling } = list;
  useEffect(() => {
    if (scrolled.current && !isScrolling) follow();
    scrolled.current = isScrolling;
  }, [isScrolling]);

  // The arrow and page keys scroll only what has the focus.
  useEffect(() => {
    if (!document.activeElement?.matches("input, textarea")) list.scrollElement?.focus();
  }, [list]);
}
