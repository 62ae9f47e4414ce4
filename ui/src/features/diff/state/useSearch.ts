import { useDeferredValue, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { Bookmark } from "../../../state/place";
import type { Layout } from "../model/layout";
import { matchesIn, type Pattern, patternOf } from "../model/search";
import type { Cursor } from "./useCursor";
import type { Viewport } from "./useViewport";

/**
 * The search's text, which is null while the search is closed. It is apart from `useMatches` because the layout
 * depends on it.
 */
export function useSearchQuery() {
  const [query, setQuery] = useState<string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  const settled = useDeferredValue(query);
  return {
    query,
    setQuery,
    field,
    pattern: useMemo(() => patternOf(settled ?? ""), [settled]),
    /** The pattern is of an earlier text. */
    isBehind: settled !== query,
    open() {
      setQuery(query ?? "");
      field.current?.select();
    },
  };
}

/**
 * The search's matches in the layout. Each new pattern starts from where the reader was when they began to type: it
 * goes to its first match from there on, or with no match back there.
 */
export function useMatches(pattern: Pattern | null, layout: Layout, cursor: Cursor, { reveal }: Viewport) {
  const matches = useMemo(() => (pattern ? matchesIn(layout.rows, pattern) : []), [layout, pattern]);
  const [chosen, setChosen] = useState(0);
  const index = Math.min(chosen, matches.length - 1);
  const origin = useRef<Bookmark>(undefined);

  function goTo(to: number) {
    const match = matches[to];
    if (!match) return;
    setChosen(to);
    if (match.row.block) cursor.moveWithoutScrolling(match.row.block);
    reveal({
      find: () => ({ first: match.index, last: match.index }),
      align: "start",
      inner: "[data-current-match]",
    });
  }

  const goBack = () => origin.current && cursor.returnTo(origin.current);

  const begin = useEffectEvent(() => {
    if (matches.length === 0) return goBack();
    const { block } = cursor.positionOf(origin.current ?? cursor.bookmark());
    const startRow = (block && layout.extents.get(block)?.first) ?? 0;
    goTo(
      Math.max(
        0,
        matches.findIndex((match) => match.index >= startRow),
      ),
    );
  });
  useEffect(() => void begin(), [pattern]);

  return {
    count: matches.length,
    index,
    current: matches[index],
    goBack,
    /** Call it before the text changes. */
    noteOrigin() {
      origin.current ??= cursor.bookmark();
    },
    /** The reader has accepted where they are. */
    forgetOrigin() {
      origin.current = undefined;
    },
    step(by: 1 | -1) {
      if (matches.length === 0) return;
      origin.current = undefined;
      goTo((index + by + matches.length) % matches.length);
    },
  };
}
