// Reading a diff. It can be many megabytes, so after a decision only the decided files are read again.

import { type QueryKey, queryOptions } from "@tanstack/react-query";
import { queryClient, refresh } from "./cache";
import type { DiffQuery } from "./client";
import { api, type TaskRef } from "./client";
import { keys } from "./keys";
import type { Diff } from "./types";

/** Each file takes its own request, so with more than this the whole diff is read instead. */
const MOST_FILES = 3;

/** The paths that are out of date in a query's diff. A query with no entry is read whole. */
type Stale = ReadonlySet<string> | "all";

const stale = new WeakMap<object, Stale>();

function markStale(query: object, more: Stale) {
  const known = stale.get(query) ?? new Set();
  stale.set(query, known === "all" || more === "all" ? "all" : new Set([...known, ...more]));
}

function markAllStale(queryKey: QueryKey, more: Stale) {
  for (const query of queryClient.getQueryCache().findAll({ queryKey })) markStale(query, more);
}

/** Reads the diffs under `queryKey` again. `decided` names the files, if only their decisions have changed. */
export function refreshDiffs(queryKey: QueryKey, decided?: string[]) {
  markAllStale(queryKey, decided ? new Set(decided) : "all");
  return refresh(queryKey);
}

/** Reads the whole diffs again without delay, and resolves when they have arrived. */
export function readDiffsWhole(queryKey: QueryKey) {
  markAllStale(queryKey, "all");
  return queryClient.invalidateQueries({ queryKey });
}

export const diffQuery = (task: TaskRef, scope: DiffQuery | null) =>
  queryOptions({
    queryKey: [...keys.diff(task), scope],
    async queryFn({ queryKey, signal }): Promise<Diff> {
      const query = queryClient.getQueryCache().find<Diff>({ queryKey });
      if (!query) return api.diff(task, scope ?? {});
      const files = stale.get(query) ?? "all";
      stale.delete(query);
      signal.addEventListener("abort", () => markStale(query, files));
      const known = query.state.error ? undefined : query.state.data;
      if (known && files !== "all") {
        const patched = await withFiles(task, scope, known, files);
        if (patched) return patched;
      }
      return api.diff(task, scope ?? {});
    },
  });

/** Reads `paths` again and puts them into `known`. Returns undefined if the whole diff has to be read instead. */
async function withFiles(task: TaskRef, scope: DiffQuery | null, known: Diff, paths: ReadonlySet<string>) {
  if (paths.size > MOST_FILES) return;
  let diff = known;
  for (const path of paths) {
    const part = await api.diff(task, { ...scope, path: [path], glance: true }).catch(() => undefined);
    if (!part || part.revision !== known.revision || part.from !== known.from) return;
    const files = diff.files.map((file) => part.files.find((other) => other.path === file.path) ?? file);
    diff = { ...part, files };
  }
  return diff;
}
