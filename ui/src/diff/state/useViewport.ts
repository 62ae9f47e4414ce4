import { useRef, useState } from "react";
import type { Block } from "../model/blocks";
import { type Extent, extentWhere, type Layout } from "../model/layout";

/** Rows to bring into view. They are looked for once the layout has taken in what else was changed. */
export interface Target {
  find: (layout: Layout) => Extent | undefined;
  /** "top" always scrolls. If the rows are not in view, "start" shows their start and "near" moves the least. */
  align: "top" | "start" | "near";
}

export interface ListHandle {
  shows: (block: Block) => boolean;
  showsAnyOf: (rows: Extent) => boolean;
  focus: () => void;
}

export type Viewport = ReturnType<typeof useViewport>;

/** How the rest of the review speaks to the scrolling list. */
export function useViewport() {
  const [target, reveal] = useState<Target>();
  return {
    list: useRef<ListHandle>(null),
    target,
    reveal,
    revealRow: (key: string, align: Target["align"]) =>
      reveal({ find: ({ rows }) => extentWhere(rows, (row) => row.key === key), align }),
  };
}
