// When rows come and go, scrolls so that what the reader was looking at stays where it was on screen.

import type { VirtualItem } from "@tanstack/react-virtual";
import { useEffect, useLayoutEffect, useRef } from "react";
import type { Block } from "../model/blocks";
import { sameBlock, sameRow } from "../model/bookmarks";
import type { Layout } from "../model/layout";
import { useReview } from "../state/useReview";
import { FILE_HEADER } from "./heights";
import type { List } from "./useScrolling";

interface Sight {
  layout: Layout;
  revision: number;
  cursor: Block | undefined;
  items: VirtualItem[];
  top: number;
}

/** Each try searches the file, so only every few rows are tried. */
const STRIDE = 4;

export function useKeepPlace(list: List) {
  const { layout, diff, cursor } = useReview();
  const sight = useRef<Sight>(undefined);

  useLayoutEffect(() => {
    const was = sight.current;
    const element = list.scrollElement;
    if (!element) return;
    if (was && was.layout !== layout) {
      const top = topFor(was, layout, diff.revision !== was.revision, list);
      if (top !== undefined && Math.abs(top - element.scrollTop) >= 1) list.scrollToOffset(top);
    }
    const items = list.getVirtualItems();
    sight.current = { layout, revision: diff.revision, cursor: cursor.block, items, top: element.scrollTop };
  });

  useEffect(() => {
    const element = list.scrollElement;
    const note = () => {
      if (sight.current && element) sight.current.top = element.scrollTop;
    };
    element?.addEventListener("scroll", note, { passive: true });
    return () => element?.removeEventListener("scroll", note);
  }, [list]);
}

function topFor(was: Sight, layout: Layout, newRevision: boolean, list: List): number | undefined {
  const bottom = was.top + (list.scrollElement?.clientHeight ?? 0);
  const seen = was.items.filter(({ start, end }) => end > was.top && start < bottom);
  const rowOf = ({ index }: VirtualItem) => was.layout.rows[index];
  const startOf = (index: number | undefined) => list.measurementsCache[index ?? -1]?.start;
  const first = seen[0] && rowOf(seen[0]);

  // After the reader's own click the top stays, and so does what they clicked. After an edit, the cursor does.
  const reading = newRevision ? seen.filter((item) => rowOf(item)?.block === was.cursor) : [];
  const inFirstFile = seen.filter((item) => rowOf(item)?.file === first?.file && rowOf(item)?.kind !== "end");
  for (const items of [reading, inFirstFile.length > 0 ? inFirstFile : seen]) {
    for (const item of items.filter((_, position) => position % STRIDE === 0)) {
      const start = startOf(sameRow(layout.rows, was.layout.rows, item.index));
      if (start !== undefined) return start - (item.start - was.top);
    }
  }

  const block = first?.block && sameBlock(layout.blocks, first.block);
  const start = startOf(layout.extents.get(block ?? first?.file?.path ?? "")?.first);
  return start === undefined ? undefined : start - (block && !block.folded ? FILE_HEADER : 0);
}
