// The geometry of the list: what is in view, and how to bring rows there.

import type { Virtualizer } from "@tanstack/react-virtual";
import type { Block } from "../model/blocks";
import type { Extent, Layout } from "../model/layout";
import { hasChangedLine } from "../model/rows";
import type { Visible } from "../model/sight";
import type { RowsTarget } from "../state/useViewport";
import { BLOCK_HEADER, FILE_HEADER } from "./heights";

export type List = Virtualizer<HTMLElement, Element>;

/** A target is scrolled to this share of the view's height, so that the lines before it show too. */
const READING_LINE = 0.2;
const MARGIN = 60;
/** A block with no lines counts as in view once this many pixels of it show. */
const LEAST_IN_VIEW = 30;
/** Rows get their real heights only once they are in the page, so a scroll is corrected for this many frames. */
const SETTLING_FRAMES = 8;

export class Scroller {
  private settling = 0;

  constructor(private readonly list: List) {}

  element() {
    return this.list.scrollElement;
  }

  visibleRows(): Visible[] {
    const view = this.view();
    const visible: Visible[] = [];
    for (let index = this.list.getVirtualItemForOffset(view.top)?.index ?? 0; ; index++) {
      const row = this.list.measurementsCache[index];
      if (!row || row.start >= view.bottom) return visible;
      visible.push({ index, offset: row.start - view.top });
    }
  }

  /** Whether a changed line of the block is on screen. Its header and its context are not enough to decide it by. */
  shows({ rows, extents }: Layout, block: Block) {
    const extent = extents.get(block);
    if (!extent || block.unloaded) return false;
    if (block.folded) return this.heightInView(extent, 0) >= LEAST_IN_VIEW;
    let firstChanged = extent.first;
    while (firstChanged <= extent.last && !hasChangedLine(rows[firstChanged])) firstChanged++;
    // A binary file, say, has no lines.
    if (firstChanged > extent.last) return this.heightInView(extent, FILE_HEADER) >= LEAST_IN_VIEW;
    return this.visibleRows().some(
      ({ index }) =>
        rows[index]?.block === block &&
        hasChangedLine(rows[index]) &&
        this.showsAnyOf({ first: index, last: index }),
    );
  }

  showsAnyOf(extent: Extent) {
    return this.heightInView(extent, FILE_HEADER + BLOCK_HEADER) > 0;
  }

  /** Puts a row at `offset` from the top of the view; by default, just under the headers that stick there. */
  put(layout: Layout, index: number, offset = coveredAt(layout, index)) {
    const extent = { first: index, last: index };
    this.settle(extent, () => this.scrollTo(this.span(extent).top - offset));
  }

  reveal(layout: Layout, { find, align, inner }: RowsTarget) {
    const extent = find(layout);
    if (!extent) return;
    const covered = coveredAt(layout, extent.first);
    this.settle(
      extent,
      () => {
        const [rows, view] = [this.span(extent), this.view()];
        const [above, below] = [rows.top < view.top + covered, rows.bottom > view.bottom];
        const spare = view.height - (rows.bottom - rows.top);
        if (align === "top") this.scrollTo(rows.top);
        else if (align === "near" && above) this.scrollTo(rows.top - covered);
        else if (align === "near" && rows.bottom > view.bottom - MARGIN)
          this.scrollTo(rows.bottom + MARGIN - view.height);
        else if (above || below)
          this.scrollTo(rows.top - Math.max(covered, Math.min(view.height * READING_LINE, spare)));
      },
      inner,
    );
  }

  /** The reader has taken over. */
  stopSettling() {
    cancelAnimationFrame(this.settling);
  }

  /** Scrolls, and again whenever measuring moves or resizes the rows. `inner` is kept in view too. */
  private settle(extent: Extent, scroll: () => void, inner?: string) {
    this.stopSettling();
    let [frames, rows] = [SETTLING_FRAMES, this.span(extent)];
    scroll();
    let distance = rows.top - this.view().top;
    const check = () => {
      const [now, view] = [this.span(extent), this.view()];
      // Measuring moves a row by little. This far, it was a scroll from elsewhere.
      if (Math.abs(now.top - view.top - distance) > view.height) return;
      if (now.top !== rows.top || now.bottom !== rows.bottom) scroll();
      if (inner) this.revealElement(inner);
      rows = now;
      distance = now.top - this.view().top;
      if (--frames > 0) this.settling = requestAnimationFrame(check);
    };
    this.settling = requestAnimationFrame(check);
  }

  /** For something inside a row that is taller than the view. */
  private revealElement(selector: string) {
    const [list, found] = [this.element(), this.element()?.querySelector(selector)];
    if (!list || !found) return;
    const view = this.view();
    const top = found.getBoundingClientRect().top - list.getBoundingClientRect().top;
    if (top < FILE_HEADER + BLOCK_HEADER || top > view.height - LEAST_IN_VIEW)
      this.scrollTo(view.top + top - view.height / 2);
  }

  /** `covered` is how much of the view's top is under sticky headers. */
  private heightInView(extent: Extent, covered: number) {
    const [rows, view] = [this.span(extent), this.view()];
    return Math.min(rows.bottom, view.bottom) - Math.max(rows.top, view.top + covered);
  }

  private scrollTo(top: number) {
    if (Math.abs(top - this.view().top) >= 1) this.list.scrollToOffset(top);
  }

  private span({ first, last }: Extent) {
    const { measurementsCache } = this.list;
    return { top: measurementsCache[first]?.start ?? 0, bottom: measurementsCache[last]?.end ?? 0 };
  }

  private view() {
    const { scrollTop = 0, clientHeight = 0 } = this.element() ?? {};
    return { top: scrollTop, bottom: scrollTop + clientHeight, height: clientHeight };
  }
}

/** The height of the sticky headers that would hide this row at the top of the view. */
function coveredAt({ rows }: Layout, index: number) {
  const kind = rows[index]?.kind;
  if (kind === "file") return 0;
  return kind === "block" || kind === "placeholder" ? FILE_HEADER : FILE_HEADER + BLOCK_HEADER;
}
