import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { type FocusEvent, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import { classes } from "../../../lib/classes";
import type { Layout } from "../model/layout";
import type { Row } from "../model/rows";
import { useCursorValue } from "../state/useCursor";
import { useReview } from "../state/useReview";
import styles from "./DiffList.module.css";
import { likelyHeight } from "./heights";
import { RowView } from "./RowView";
import { Scroller } from "./scroller";
import { useKeepPlace } from "./useKeepPlace";
import { useScrolling } from "./useScrolling";

const OVERSCAN = 8;
/** Room for the bar that floats over the end of the list. */
const END_PADDING = 160;
/** How many rows can be hidden under the two sticky headers. */
const UNDER_HEADERS = 4;

/** The whole diff as one list, of which only the rows on screen are in the page. */
export function DiffList() {
  const { layout, drafts, loadNear, cursor, aids } = useReview();
  const cursorBlock = useCursorValue(cursor, ({ block }) => block);
  const { rows } = layout;
  const element = useRef<HTMLElement>(null);
  const [typingIn, setTypingIn] = useState<string>();

  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => element.current,
    getItemKey: useRowKeys(rows),
    estimateSize: (index) => likelyHeight(rows[index]),
    rangeExtractor: useRangeExtractor(layout, drafts.wantsFocus ?? typingIn),
    overscan: OVERSCAN,
    paddingEnd: END_PADDING,
  });
  const items = virtualizer.getVirtualItems();
  const [scroller] = useState(() => new Scroller(virtualizer));
  useKeepPlace(scroller);
  useScrolling(scroller, virtualizer.isScrolling);
  useLayoutEffect(() => {
    const onScreen = items.flatMap(({ index }) => rows[index]?.file?.path ?? []);
    aids.noteOnScreen(onScreen);
    loadNear(onScreen);
  });

  function onFocus({ target }: FocusEvent) {
    const index = target.matches("textarea") && target.closest("[data-index]")?.getAttribute("data-index");
    setTypingIn(index ? rows[Number(index)]?.key : undefined);
  }

  return (
    <section
      ref={element}
      className={styles.list}
      aria-label="Diff"
      tabIndex={-1}
      onFocus={onFocus}
      onWheel={() => scroller.stopSettling()}
    >
      <div className={styles.rows} style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ key, index, start }) => {
          const row = rows[index];
          if (!row || row.kind === "placeholder") return null;
          const measured = {
            "data-index": index,
            ref: virtualizer.measureElement,
            children: <RowView row={row} />,
          };
          const heads = extentUnderHeader(layout, row);
          if (!heads) return <div key={key} className={styles.row} style={{ top: start }} {...measured} />;
          // A header is sticky inside a track that is as tall as its file or block.
          const lastRow = virtualizer.measurementsCache[heads.last];
          const bottom = row.kind === "file" ? lastRow?.start : lastRow?.end;
          const height = (bottom ?? start) - start;
          const hasCursor = row.kind === "block" && row.block === cursorBlock;
          return (
            <div
              key={key}
              className={classes(styles.track, hasCursor && styles.current)}
              style={{ top: start, height }}
            >
              <div className={row.kind === "file" ? styles.fileHeader : styles.blockHeader} {...measured} />
            </div>
          );
        })}
      </div>
    </section>
  );
}

/**
 * The virtualizer's `getItemKey`. A new function makes it place every row again, so this stays the same until
 * the keys change. Most decisions change none.
 */
function useRowKeys(rows: Row[]) {
  const [keyed, setKeyed] = useState(rows);
  const same = useMemo(
    () =>
      rows.length === keyed.length &&
      rows.every((row, index) => row === keyed[index] || row.key === keyed[index]?.key),
    [rows, keyed],
  );
  if (!same) setKeyed(rows);
  const current = same ? keyed : rows;
  return useCallback((index: number) => current[index]?.key ?? index, [current]);
}

/** For a header, the rows of its file or block. */
function extentUnderHeader({ extents }: Layout, { kind, file, block }: Row) {
  if (kind === "file" && file) return extents.get(file.path);
  return kind === "block" && block ? extents.get(block) : undefined;
}

/**
 * Chooses the rows to render: those on screen, their sticky headers, and the row being typed in. If that row
 * were unmounted, the rest of the comment would be taken for keys that decide hunks.
 */
function useRangeExtractor({ rows, extents }: Layout, typingIn: string | undefined) {
  const typingAt = useMemo(
    () => (typingIn ? rows.findIndex(({ key }) => key === typingIn) : -1),
    [rows, typingIn],
  );
  return useCallback(
    (range: Range) => {
      const headers = rows
        .slice(range.startIndex, range.startIndex + UNDER_HEADERS)
        .flatMap(({ file, block }) => [file?.path, block])
        .map((owner) => extents.get(owner ?? "")?.first ?? -1);
      const indexes = new Set([...headers, typingAt, ...defaultRangeExtractor(range)]);
      return [...indexes].filter((index) => index >= 0).sort((one, other) => one - other);
    },
    [rows, extents, typingAt],
  );
}
