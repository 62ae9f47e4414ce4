// Reading a diff: its summary, the pages near the reader, and after a decision only the decided files.
// Every read goes through the diff's one query, so an older answer never replaces a newer one.

import { type Query, type QueryKey, queryOptions } from "@tanstack/react-query";
import { queryClient, refresh } from "./cache";
import type { DiffQuery } from "./client";
import { api, type TaskRef } from "./client";
import { keys } from "./keys";
import { fromSummary, type PagedDiff, withPage } from "./pagedDiff";
import type { RevisionNumber } from "./types";

/** After a decision on more files than this, the summary is read instead. */
const MOST_DECIDED_FILES = 20;
/** How many of the files that the reader was last near are read again with a new summary. */
const MOST_RECENT_FILES = 100;
/** A decision's answer and its event both ask for its files, and within this time they share one read. */
const GATHER_MS = 50;

/** The paths that are out of date in a query's diff. A query with no entry starts again from the summary. */
type Stale = ReadonlySet<string> | "all";

const stale = new WeakMap<Query, Stale>();
/** The paths that the reader is or was near, the latest first. */
const recent = new WeakMap<Query, string[]>();

/** The diffs whose aids are in use. A new revision of one comes with its aids, so that nothing unfolds in between. */
const aided = new WeakSet<Query>();

const queriesUnder = (queryKey: QueryKey) => queryClient.getQueryCache().findAll({ queryKey });

const diffIn = (query: Query) => query.state.data as PagedDiff | undefined;

function markStale(query: Query, more: Stale) {
  const known = stale.get(query) ?? new Set();
  stale.set(query, known === "all" || more === "all" ? "all" : new Set([...known, ...more]));
}

/** Reads the diffs under `queryKey` again. `decided` names the files, if only their decisions have changed. */
export async function refreshDiffs(queryKey: QueryKey, decided?: string[]) {
  const queries = queriesUnder(queryKey);
  if (decided && decided.length <= MOST_DECIDED_FILES) {
    for (const query of queries) markChanged(query, decided);
    await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
    await Promise.all(queries.map(readPage));
  } else {
    for (const query of queries) markStale(query, "all");
    await refresh(queryKey);
  }
}

/** Reads the diffs again from their summaries without delay, and resolves when they have arrived. */
export function readDiffsWhole(queryKey: QueryKey) {
  for (const query of queriesUnder(queryKey)) markStale(query, "all");
  return queryClient.invalidateQueries({ queryKey });
}

/** Has these files read, and kept up to date, in each of the task's diffs that is in use. */
export function loadFiles(task: TaskRef, paths: string[]) {
  for (const query of queriesUnder(keys.diff(task))) {
    const all = [...new Set([...paths, ...(recent.get(query) ?? [])])];
    recent.set(query, all.slice(0, Math.max(paths.length, MOST_RECENT_FILES)));
    const diff = diffIn(query);
    if (diff && query.isActive() && missingFrom(diff, query).length > 0) {
      markChanged(query, []);
      void readPage(query);
    }
  }
}

/** Adds the aids of `revision` to the task's whole diff, if that is still its revision when they arrive. */
export async function loadAids(task: TaskRef, revision: RevisionNumber, signal: AbortSignal) {
  const aids = await api.aids(task, revision, signal);
  const query = wholeDiffOf(task);
  const diff = query && diffIn(query);
  // Storing them would clear the error.
  if (diff?.revision === revision && !query?.state.error && !signal.aborted)
    queryClient.setQueryData(diffQuery(task, {}).queryKey, { ...diff, aids });
}

/** Until the result is called, each new revision of the task's whole diff waits for its aids. */
export function keepAids(task: TaskRef) {
  const query = wholeDiffOf(task);
  if (query) aided.add(query);
  return () => void (query && aided.delete(query));
}

const wholeDiffOf = (task: TaskRef): Query | undefined =>
  queryClient.getQueryCache().find({ queryKey: [...keys.diff(task), {}] });

/** Asks for only a page, unless something else has already put the whole diff out of date. */
function markChanged(query: Query, paths: string[]) {
  const isDueWhole = query.state.isInvalidated && query.state.fetchStatus === "idle" && !stale.has(query);
  markStale(query, isDueWhole ? "all" : new Set(paths));
}

/** Reads the changed files, and those missing near the reader. A diff that is not in use waits until it is. */
async function readPage(query: Query) {
  // A pass may only wait for a read that was already under way.
  while (stale.has(query)) {
    // After a read that failed or was cancelled, nothing else would ask again.
    if (stale.get(query) === "all") return refresh(query.queryKey.slice(0, -1));
    await queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
    if (!query.isActive()) return;
  }
}

function missingFrom({ files }: PagedDiff, query: Query): string[] {
  const wanted = new Set(recent.get(query));
  return files.filter(({ path, unloaded }) => unloaded && wanted.has(path)).map(({ path }) => path);
}

export const diffQuery = (task: TaskRef, scope: DiffQuery | null) =>
  queryOptions({
    queryKey: [...keys.diff(task), scope],
    async queryFn({ queryKey, signal }): Promise<PagedDiff> {
      const query = queryClient.getQueryCache().find({ queryKey });
      if (!query) return fromSummary(await api.diffSummary(task, scope ?? {}));
      const changed = stale.get(query) ?? "all";
      stale.delete(query);
      signal.addEventListener("abort", () => markStale(query, changed));
      const patched = changed !== "all" && (await withChanged(task, scope ?? {}, query, changed));
      return patched || (await fromTheStart(task, scope ?? {}, query));
    },
  });

/** The new diff comes with the files near the reader, so that none of them is blank in between. */
async function fromTheStart(task: TaskRef, scope: DiffQuery, query: Query) {
  const diff = fromSummary(await api.diffSummary(task, scope));
  if (aided.has(query)) diff.aids ??= await api.aids(task, diff.revision).catch(() => undefined);
  const path = missingFrom(diff, query);
  if (path.length === 0) return diff;
  return withPage(diff, await api.diffPage(task, { ...scope, revision: diff.revision, path }));
}

/** The query's diff with one more page in it. Undefined if it has to be read from the start instead. */
async function withChanged(task: TaskRef, scope: DiffQuery, query: Query, changed: ReadonlySet<string>) {
  const known = diffIn(query);
  if (!known || query.state.error) return undefined;
  const path = [...known.paths.filter((one) => changed.has(one)), ...missingFrom(known, query)];
  const page = await api.diffPage(task, { ...scope, revision: known.revision, path }).catch(() => undefined);
  // A decision may have been put into the diff meanwhile.
  return page && page.from === known.from ? withPage(diffIn(query) ?? known, page) : undefined;
}
