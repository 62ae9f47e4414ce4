// What the reader has opened and closed in each file.

import { useQueries } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useStore } from "zustand";
import { queryClient } from "../../../api/cache";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Diff, HunkId, Task } from "../../../api/types";
import { showProblem } from "../../../lib/toast";
import type { FileView, PlaceStore } from "../../../state/place";
import { updateFileView, viewIn } from "../../../state/place";
import { type Block, hasLines } from "../model/blocks";
import { edgeKey } from "../model/context";
import { blobLines } from "./blobs";

/** How many lines of context one step opens. */
export const CONTEXT_STEP = 20;

type Text = { data: string[] | undefined; isPending: boolean };

const combine = (texts: Text[]) => ({
  lines: texts.map((text) => text.data),
  loading: texts.some((text) => text.isPending),
});

/**
 * The returned `diff` stays at the previous one until the opened context of `newest` has loaded, so that the
 * context doesn't flicker shut.
 */
export function useFileViews(task: Task, place: PlaceStore, viewKey: string, newest: PagedDiff) {
  const byPath = useStore(place, (state) => viewIn(state, viewKey).files);
  const [held, hold] = useState(newest);
  const diff = useOpenedTexts(task, newest, byPath).loading && held.tree !== newest.tree ? held : newest;
  if (held !== diff) hold(diff);
  const { texts, loading } = useOpenedTexts(task, diff, byPath);

  const update = (path: string, change: (view: FileView) => FileView) =>
    updateFileView(place, viewKey, path, change);

  /**
   * Opens more context at these edges. `reach` is given how many lines are open at an edge, and returns how
   * many should be.
   */
  async function expand(path: string, edges: string[], reach: (opened: number) => number) {
    const blob = diff.files.find((file) => file.path === path)?.newBlob;
    if (!blob) return;
    try {
      await queryClient.fetchQuery(blobLines(task, blob));
    } catch (error) {
      return showProblem(error);
    }
    update(path, ({ expansions }) => ({
      expansions: {
        ...expansions,
        ...Object.fromEntries(edges.map((key) => [key, reach(expansions?.[key] ?? 0)])),
      },
    }));
  }

  return {
    diff,
    byPath,
    texts,
    isLoadingContext: loading,
    expand,
    set: (path: string, view: FileView) => update(path, () => view),
    expandAround({ path, changes, folded }: Block, count: number) {
      const [first, last] = [changes.find(hasLines), changes.findLast(hasLines)];
      if (folded) update(path, () => ({ open: true }));
      else if (first && last)
        void expand(path, [edgeKey("up", first), edgeKey("down", last)], (opened) => opened + count);
    },
    toggleAgainstBase: (path: string, hunk: HunkId) =>
      update(path, ({ againstBase = [] }) => ({
        againstBase: againstBase.includes(hunk)
          ? againstBase.filter((id) => id !== hunk)
          : [...againstBase, hunk],
      })),
  };
}

/** The lines of the files in which context has been opened, by blob. */
function useOpenedTexts(task: Task, { files }: Diff, views: ReadonlyMap<string, FileView>) {
  // Joined into one string, so that `texts` changes, and the diff is laid out again, only if a blob comes or goes.
  const joined = useMemo(() => {
    const opened = files.filter(({ path, newBlob }) => newBlob && views.get(path)?.expansions);
    return [...new Set(opened.map(({ newBlob }) => newBlob))].join(" ");
  }, [files, views]);
  const blobs = useMemo(() => (joined ? joined.split(" ") : []), [joined]);
  const { lines, loading } = useQueries({ queries: blobs.map((id) => blobLines(task, id)), combine });
  return {
    loading,
    texts: useMemo(() => new Map(blobs.map((id, index) => [id, lines[index]])), [blobs, lines]),
  };
}
