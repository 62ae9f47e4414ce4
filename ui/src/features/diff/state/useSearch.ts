import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useDeferredValue, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { api, type DiffQuery, type TaskRef } from "../../../api/client";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { DiffFile } from "../../../api/types";
import type { Bookmark } from "../../../state/place";
import { extentWhere, type Layout } from "../model/layout";
import { type Match, matchesIn, patternOf, rangesOf } from "../model/search";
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
 * The search's text, which is null while there is no search. It is apart from `useMatches` because the layout
 * depends on it.
 */
export function useSearchQuery(task: TaskRef, scope: DiffQuery, diff: PagedDiff) {
  const [query, setQuery] = useState<string | null>(null);
  const [isClosing, setClosing] = useState(false);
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
    /** The field is gone, and the search goes on until it has reached its match. */
    isClosing,
    open() {
      setQuery((text) => text ?? "");
      field.current?.select();
    },
    close: () => setClosing(true),
    end() {
      setQuery(null);
      setClosing(false);
    },
  };
}

/**
 * The search's matches in the layout. Each new pattern starts from where the reader was when they began to type: it
 * goes to its first match from there on, or with no match back there. `keepOpen` is called with the file of the match
 * that the search ends on.
 */
export function useMatches(
  search: ReturnType<typeof useSearchQuery>,
  layout: Layout,
  cursor: Cursor,
  { reveal }: Viewport,
  keepOpen: (file: DiffFile) => void,
) {
  const { pattern, counts, isBehind, isClosing } = search;
  const matches = useMemo(
    () => (pattern ? matchesIn(layout.rows, pattern, counts) : []),
    [layout, pattern, counts],
  );
  const [chosen, setChosen] = useState(0);
  const index = Math.min(chosen, matches.length - 1);
  const origin = useRef<Bookmark>(undefined);
  /** The match that the search has last gone to. */
  const reached = useRef<Match>(undefined);
  /** The file of that match, while it is being read. */
  const awaited = () => (reached.current?.line ? undefined : reached.current?.row.file?.path);

  function goTo(to: number) {
    const match = matches[to];
    reached.current = match;
    if (!match) return;
    setChosen(to);
    const block = match.line ? match.row.block : layout.blocks.find(({ path }) => path === awaited());
    if (block) cursor.moveWithoutScrolling(block);
    reveal({
      find: ({ rows }) => extentWhere(rows, (row) => row.key === match.row.key),
      align: "start",
      inner: "[data-current-match]",
    });
  }

  function goBack() {
    reached.current = undefined;
    if (origin.current) cursor.returnTo(origin.current);
  }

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
    const path = awaited();
    if (path === undefined) return;
    const header = layout.rows[layout.extents.get(path)?.first ?? -1];
    if (!header?.file?.unloaded) goTo(index);
  });
  useEffect(() => void arrive(), [layout]);

  const end = useEffectEvent(() => {
    if (reached.current?.row.file) keepOpen(reached.current.row.file);
    reached.current = undefined;
    origin.current = undefined;
    search.end();
  });
  useEffect(() => {
    if (isClosing && (search.error || (!isBehind && awaited() === undefined))) end();
  });
  // A reader who has gone on to something else must not be taken to a match that arrives late.
  useEffect(() => {
    if (!isClosing) return;
    const removal = new AbortController();
    for (const type of ["keydown", "pointerdown", "wheel"])
      addEventListener(type, () => end(), { capture: true, passive: true, signal: removal.signal });
    return () => removal.abort();
  }, [isClosing]);

  return {
    count: matches.length,
    index,
    current: matches[index],
    close() {
      // A match of an earlier text may be none of the whole text.
      const typed = patternOf(search.query ?? "");
      const stillMatches = typed && rangesOf(reached.current?.line?.text ?? "", typed).length > 0;
      if (isBehind && !stillMatches) goBack();
      search.close();
    },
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
