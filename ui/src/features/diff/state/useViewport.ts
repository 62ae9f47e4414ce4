import { useRef, useState } from "react";
import { createStore } from "zustand";
import type { Sight } from "../../../state/place";
import type { Block } from "../model/blocks";
import { type Extent, extentWhere, type Layout } from "../model/layout";

/** Rows to scroll to. `find` is called after the next render, so it sees rows that the same action has added. */
export interface RowsTarget {
  find: (layout: Layout) => Extent | undefined;
  /**
   * "top" always scrolls the rows to the top. The others scroll only if needed: "start" to near the top, "near"
   * as little as possible.
   */
  align: "top" | "start" | "near";
  /** A selector for what must be in view even if the rows are taller than the view. */
  inner?: string;
}

export type Target = RowsTarget | { sight: Sight };

export interface ListHandle {
  shows: (block: Block) => boolean;
  showsAnyOf: (rows: Extent) => boolean;
  focus: () => void;
}

export type Viewport = ReturnType<typeof useViewport>;

/** How the rest of the review talks to the scrolling list. */
export function useViewport() {
  // A store that only the list subscribes to, so that a request to scroll renders nothing else.
  const [request] = useState(() => createStore<{ target?: Target }>(() => ({})));
  const reveal = (target: Target) => request.setState({ target });
  return {
    list: useRef<ListHandle>(null),
    request,
    reveal,
    revealRow: (key: string, align: RowsTarget["align"]) =>
      reveal({ find: ({ rows }) => extentWhere(rows, (row) => row.key === key), align }),
  };
}
