import { useDeferredValue, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { Layout } from "../model/layout";
import { matchesIn, patternOf } from "../model/search";
import type { Cursor } from "./useCursor";
import type { Viewport } from "./useViewport";

/** The query comes before the layout, which unfolds what it finds. `null` while the search is closed. */
export function useSearchQuery() {
  const [query, setQuery] = useState<string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  const settled = useDeferredValue(query);
  return {
    query,
    setQuery,
    field,
    pattern: useMemo(() => patternOf(settled ?? ""), [settled]),
    open() {
      setQuery(query ?? "");
      field.current?.select();
    },
  };
}

/** A new pattern goes to its first match at or after the cursor. */
export function useMatches(pattern: RegExp | null, layout: Layout, cursor: Cursor, { revealRow }: Viewport) {
  const matches = useMemo(() => (pattern ? matchesIn(layout.rows, pattern) : []), [layout, pattern]);
  const [chosen, setChosen] = useState(0);
  const index = Math.min(chosen, matches.length - 1);

  function goTo(to: number) {
    const row = matches[to]?.row;
    setChosen(to);
    if (row?.block) cursor.rest(row.block);
    if (row) revealRow(row.key, "start");
  }

  const begin = useEffectEvent(() => {
    const from = (cursor.block && layout.extents.get(cursor.block)?.first) ?? 0;
    goTo(
      Math.max(
        0,
        matches.findIndex((match) => match.index >= from),
      ),
    );
  });
  useEffect(() => {
    if (pattern) begin();
  }, [pattern]);

  return {
    count: matches.length,
    index,
    current: matches[index],
    step: (by: 1 | -1) => matches.length > 0 && goTo((index + by + matches.length) % matches.length),
  };
}
