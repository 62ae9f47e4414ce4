// Lines that the reader picks in the gutter or with the arrow keys.

import { useEffect, useMemo, useRef } from "react";
import { useStore } from "zustand";
import { type PlaceStore, updateView, type View, viewIn } from "../../../state/place";
import type { Layout } from "../model/layout";
import type { Line } from "../model/rows";
import { linesOf, type Row } from "../model/rows";
import { pick } from "../model/selection";
import type { Position } from "./useCursor";
import type { Viewport } from "./useViewport";

export type LineSelection = ReturnType<typeof useSelection>;

/** Rows are identified by their line numbers, so a selection is dropped when `numbering` changes. */
export function useSelection(
  place: PlaceStore,
  viewKey: string,
  { rows }: Layout,
  numbering: string,
  { revealRow }: Viewport,
) {
  const state = useStore(place, (whole) => viewIn(whole, viewKey).selection);
  const setState = (selection: View["selection"]) => updateView(place, viewKey, { selection });
  const selection = state?.numbering === numbering ? state : undefined;
  const picked = useMemo(() => (selection ? pick(rows, selection) : null), [rows, selection]);
  const lines = useMemo(() => new Set(picked?.lines), [picked]);
  const dragging = useRef(false);

  useEffect(() => {
    const stop = () => {
      dragging.current = false;
    };
    addEventListener("pointerup", stop);
    return () => removeEventListener("pointerup", stop);
  }, []);

  const begin = ({ key }: Row, cell: number | null) => setState({ anchor: key, head: key, cell, numbering });

  function extend(row: Row, cell: number | null) {
    if (!selection || row.file?.path !== picked?.path) return;
    setState({ ...selection, head: row.key, cell: cell === selection.cell ? cell : null });
  }

  return {
    picked,
    lines,
    /** There was a selection, but its lines have since changed or been folded. */
    isStale: state !== undefined && picked === null,
    clear: () => setState(undefined),

    press(row: Row, cell: number | null, extending: boolean) {
      dragging.current = true;
      if (extending && picked?.path === row.file?.path) extend(row, cell);
      else if (lines.size === 1 && selection?.anchor === row.key && selection.cell === cell)
        setState(undefined);
      else begin(row, cell);
    },

    dragOver: (row: Row, cell: number | null) => dragging.current && extend(row, cell),

    /** With nothing picked yet, picks the first changed line of the hunks under the cursor. */
    step(by: 1 | -1, extending: boolean, { block, hunks }: Position) {
      const head = picked ? rows.findIndex(({ key }) => key === selection?.head) : -1;
      const follows = (row: Row, index: number) =>
        row.kind === "lines" && row.file?.path === picked?.path && (index - head) * by > 0;
      const isUnderCursor = ({ change }: Line) => hunks.some(({ id }) => id === change?.hunk.id);
      let next: Row | undefined;
      if (!picked) next = rows.find((row) => row.block === block && linesOf(row).some(isUnderCursor));
      else if (by > 0) next = rows.find(follows);
      else next = rows.findLast(follows);
      if (!next) return;
      if (picked && extending) extend(next, selection?.cell ?? null);
      else begin(next, null);
      revealRow(next.key, "near");
    },
  };
}
