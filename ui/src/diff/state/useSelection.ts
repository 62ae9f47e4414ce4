// Lines that the reader picks in the gutter or with the arrow keys.

import { useEffect, useMemo, useRef, useState } from "react";
import type { Block } from "../model/blocks";
import type { Layout } from "../model/layout";
import { linesOf, type Row } from "../model/rows";
import { pick, type Selection } from "../model/selection";
import type { Viewport } from "./useViewport";

export type LineSelection = ReturnType<typeof useSelection>;

/** Rows are known by their line numbers, so a selection holds only while `numbering` stays the same. */
export function useSelection({ rows }: Layout, numbering: string, { revealRow }: Viewport) {
  const [state, setState] = useState<Selection & { numbering: string }>();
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
    /** The lines that were picked have changed or been folded. */
    lapsed: state !== undefined && picked === null,
    clear: () => setState(undefined),

    press(row: Row, cell: number | null, extending: boolean) {
      dragging.current = true;
      if (extending && picked?.path === row.file?.path) extend(row, cell);
      else if (lines.size === 1 && selection?.anchor === row.key && selection.cell === cell)
        setState(undefined);
      else begin(row, cell);
    },

    dragOver: (row: Row, cell: number | null) => dragging.current && extend(row, cell),

    /** With nothing picked yet, picks the first changed line of `block`. */
    step(by: 1 | -1, extending: boolean, block: Block | undefined) {
      const head = picked ? rows.findIndex(({ key }) => key === selection?.head) : -1;
      const follows = (row: Row, index: number) =>
        row.kind === "lines" && row.file?.path === picked?.path && (index - head) * by > 0;
      const next = picked
        ? rows[by > 0 ? "find" : "findLast"](follows)
        : rows.find((row) => row.block === block && linesOf(row).some((line) => line.change));
      if (!next) return;
      if (picked && extending) extend(next, selection?.cell ?? null);
      else begin(next, null);
      revealRow(next.key, "near");
    },
  };
}
