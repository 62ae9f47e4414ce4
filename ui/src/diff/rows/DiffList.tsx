import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { type FocusEvent, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Layout } from "../model/layout";
import type { Row } from "../model/rows";
import { useReview } from "../state/useReview";
import styles from "./DiffList.module.css";
import { likelyHeight } from "./heights";
import { RowView } from "./RowView";
import { useKeepPlace } from "./useKeepPlace";
import { useScrolling } from "./useScrolling";

const OVERSCAN = 8;
/** Room for the bar that floats over the end of the list. */
const END_PADDING = 160;
/** As many rows as fit under the two headers that stay at the top. */
const UNDER_HEADERS = 4;

/** The whole diff as one list, of which only the rows on screen are in the page. */
export function DiffList() {
  const { layout, drafts, reach } = useReview();
  const { rows } = layout;
  const scroller = useRef<HTMLElement>(null);
  const [typingIn, setTypingIn] = useState<string>();

  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useRowKeys(rows),
    estimateSize: (index) => likelyHeight(rows[index]),
    rangeExtractor: useRangeExtractor(layout, drafts.wantsFocus ?? typingIn),
    overscan: OVERSCAN,
    paddingEnd: END_PADDING,
  });
  const items = virtualizer.getVirtualItems();
  useKeepPlace(virtualizer);
  useScrolling(virtualizer);
  useLayoutEffect(() => reach(items.flatMap(({ index }) => rows[index]?.file ?? [])));

  function onFocus({ target }: FocusEvent) {
    const index = target.matches("textarea") && target.closest("[data-index]")?.getAttribute("data-index");
    setTypingIn(index ? rows[Number(index)]?.key : undefined);
  }

  return (
    <section ref={scroller} className={styles.list} aria-label="Diff" tabIndex={-1} onFocus={onFocus}>
      <div className={styles.rows} style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ key, index, start }) => {
          const row = rows[index];
          if (!row || row.kind === "sketch") return null;
          const measured = {
            "data-index": index,
            ref: virtualizer.measureElement,
            children: <RowView row={row} />,
          };
          const heads = headed(layout, row);
          if (!heads) return <div key={key} className={styles.row} style={{ top: start }} {...measured} />;
          // A header slides down a track as long as what it heads.
          const height =
            (virtualizer.measurementsCache[heads.last]?.[row.kind === "file" ? "start" : "end"] ?? start) -
            start;
          return (
            <div key={key} className={styles.track} style={{ top: start, height }}>
              <div className={row.kind === "file" ? styles.fileHeader : styles.blockHeader} {...measured} />
            </div>
          );
        })}
      </div>
    </section>
  );
}

/** A new function makes the virtualizer place every row again. Most decisions move none, and need not. */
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

function headed({ extents }: Layout, { kind, file, block }: Row) {
  if (kind === "file" && file) return extents.get(file.path);
  return kind === "block" && block ? extents.get(block) : undefined;
}

/**
 * Adds the headers of what is at the top, and the field that has the keyboard. Were that to leave the
 * page, the rest of a comment would be taken for keys that decide hunks.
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
