import { useMemo } from "react";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Gaps } from "../model/evidence";
import { filesToShow, inOrder } from "../model/files";

/** The files that the filter lets through, in order. A page or a decision changes only `files`, and sorts nothing. */
export function useShownFiles(
  { paths, files }: PagedDiff,
  filter: string,
  readingOrder?: readonly string[],
  gaps?: Gaps,
) {
  const { order, shownPaths, hidden } = useMemo(() => {
    const byPath = filesToShow(
      paths.map((path, index) => ({ path, index })),
      filter,
      gaps,
    );
    const shown = readingOrder ? inOrder(byPath, readingOrder) : byPath;
    const shownPaths = shown.map(({ path }) => path);
    const hidden = new Set(shown.length < paths.length ? paths : []);
    for (const path of shownPaths) hidden.delete(path);
    return { order: shown.map(({ index }) => index), shownPaths, hidden };
  }, [paths, filter, readingOrder, gaps]);
  return {
    files: useMemo(
      () => order.map((index) => files[index]).filter((file) => file !== undefined),
      [order, files],
    ),
    paths: shownPaths,
    hidden,
  };
}
