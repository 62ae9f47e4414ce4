import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useDeferredValue, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { api, type DiffQuery, type TaskRef } from "../../../api/client";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Bookmark } from "../../../state/place";
import { extentWhere, type Layout } from "../model/layout";
import { matchesIn, patternOf } from "../model/search";
import type { Cursor } from "./useCursor";
import type { Viewport } from "./useViewport";

/** A text, and how many matches it has in each file. */
type Found = { text: string; counts: ReadonlyMap<string, number> };

const NOTHING: Found = { text: "", counts: new Map() };

/** The engine searches a large diff, because only some of its files are here. The last answer stays until the next. */
function useEngineSearch(
  task: TaskRef,
  scope: DiffQuery,
  { revision, from, isWhole }: PagedDiff,
  typed: string,
) {
  const text = isWhole ? "" : typed;
  return useQuery({
    queryKey: ["diff search", task.project, task.id, scope, revision, from, text],
    async queryFn({ signal }): Promise<Found> {
      const { files } = await api.searchDiff(task, { ...scope, revision, text }, signal);
      return { text, counts: new Map(files.map(({ path, count }) => [path, count])) };
    },
    enabled: text !== "",
    initialData: text === "" ? NOTHING : undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/**
 * The search's text, which is null while the search is closed. It is apart from `useMatches` because the layout
 * depends on it.
 */
export function useSearchQuery(task: TaskRef, scope: DiffQuery, diff: PagedDiff) {
  const [query, setQuery] = useState<string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  const typed = useDeferredValue(query) ?? "";
  const { data: found = NOTHING, error } = useEngineSearch(task, scope, diff, typed);
  const settled = diff.isWhole ? typed : found.text;
  return {
    query,
    setQuery,
    field,
    pattern: useMemo(() => patternOf(settled), [settled]),
    counts: found.counts,
    error,
    /** The pattern is of an earlier text. */
    isBehind: settled !== (query ?? ""),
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
export function useMatches(
  { pattern, counts }: ReturnType<typeof useSearchQuery>,
  layout: Layout,
  cursor: Cursor,
  { reveal }: Viewport,
) {
  const matches = useMemo(
    () => (pattern ? matchesIn(layout.rows, pattern, counts) : []),
    [layout, pattern, counts],
  );
  const [chosen, setChosen] = useState(0);
  const index = Math.min(chosen, matches.length - 1);
  const origin = useRef<Bookmark>(undefined);
  /** The file of the current match, while it is being read. */
  const awaited = useRef<string>(undefined);

  function goTo(to: number) {
    const match = matches[to];
    awaited.current = match?.line ? undefined : match?.row.file?.path;
    if (!match) return;
    setChosen(to);
    if (match.row.block) cursor.moveWithoutScrolling(match.row.block);
    reveal({
      find: ({ rows }) => extentWhere(rows, (row) => row.key === match.row.key),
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

  const arrive = useEffectEvent(() => {
    if (awaited.current === undefined) return;
    const header = layout.rows[layout.extents.get(awaited.current)?.first ?? -1];
    if (!header?.file?.unloaded) goTo(index);
  });
  useEffect(() => void arrive(), [layout]);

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
