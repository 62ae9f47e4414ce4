// Reading a diff. It can be many megabytes, so after a decision only the decided files are read again.

import { type QueryKey, queryOptions } from "@tanstack/react-query";
import { queryClient, refresh } from "./cache";
import { api, type TaskRef } from "./client";
import { keys } from "./keys";
import type { Diff, DiffQuery } from "./types";

/** Each takes a request of its own. */
const MOST_FILES = 3;

/** What is out of date in a query's diff. One that has no entry is read whole. */
type Stale = ReadonlySet<string> | "all";

const stale = new WeakMap<object, Stale>();

function note(query: object, more: Stale) {
  const known = stale.get(query) ?? new Set();
  stale.set(query, known === "all" || more === "all" ? "all" : new Set([...known, ...more]));
}

function noteAll(queryKey: QueryKey, more: Stale) {
  for (const query of queryClient.getQueryCache().findAll({ queryKey })) note(query, more);
}

/** Reads the diffs under `queryKey` again. `decided` names the files, if only their decisions have changed. */
export function refreshDiffs(queryKey: QueryKey, decided?: string[]) {
  noteAll(queryKey, decided ? new Set(decided) : "all");
  return refresh(queryKey);
}

/** The same at once, for whoever waits for the result. */
export function readDiffsWhole(queryKey: QueryKey) {
  noteAll(queryKey, "all");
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
      signal.addEventListener("abort", () => note(query, files));
      const known = query.state.error ? undefined : query.state.data;
      const patched = known && files !== "all" && (await withFiles(task, scope, known, files));
      return patched || api.diff(task, scope ?? {});
    },
  });

/** Gives nothing unless the files are of the same diff as `known`. */
async function withFiles(task: TaskRef, scope: DiffQuery | null, known: Diff, paths: ReadonlySet<string>) {
  if (paths.size > MOST_FILES) return;
  let diff = known;
  for (const path of paths) {
    const part = await api.diff(task, { ...scope, path, glance: true }).catch(() => undefined);
    if (!part || part.revision !== known.revision || part.from !== known.from) return;
    const files = diff.files.map((file) => part.files.find((other) => other.path === file.path) ?? file);
    diff = { ...part, files };
  }
  return diff;
}
