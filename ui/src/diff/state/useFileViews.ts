// What the reader has opened and closed in each file.

import { useQueries } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { queryClient } from "../../api/cache";
import type { Diff, HunkId, Task } from "../../api/types";
import { showProblem } from "../../components/toast";
import { type Block, hasLines } from "../model/blocks";
import { edgeKey } from "../model/context";
import type { FileView } from "../model/fileRows";
import { blobLines } from "./blobs";
import { useKept } from "./kept";

/** How many lines of context one step opens. */
export const CONTEXT_STEP = 20;

type Text = { data: string[] | undefined; isPending: boolean };

const combine = (texts: Text[]) => ({
  lines: texts.map((text) => text.data),
  loading: texts.some((text) => text.isPending),
});

/** `diff` in the result lags behind `newest` until the opened context is read, so that it never closes. */
export function useFileViews(task: Task, name: string, newest: Diff) {
  const [byPath, setByPath] = useKept<ReadonlyMap<string, FileView>>(task, `${name} views`, new Map());
  const [held, hold] = useState(newest);
  const diff = useOpenedTexts(task, newest, byPath).loading && held.tree !== newest.tree ? held : newest;
  if (held !== diff) hold(diff);
  const { texts } = useOpenedTexts(task, diff, byPath);

  const update = (path: string, change: (view: FileView) => FileView) =>
    setByPath((all) => new Map(all).set(path, { ...all.get(path), ...change(all.get(path) ?? {}) }));

  /** `reach` gives, by edge, how many lines are to be open there, from how many are. */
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
  const blobs = useMemo(
    () => [
      ...new Set(
        files.flatMap(({ path, newBlob }) => (newBlob && views.get(path)?.expansions ? [newBlob] : [])),
      ),
    ],
    [files, views],
  );
  const { lines, loading } = useQueries({ queries: blobs.map((id) => blobLines(task, id)), combine });
  return {
    loading,
    texts: useMemo(() => new Map(blobs.map((id, index) => [id, lines[index]])), [blobs, lines]),
  };
}
