import { useMemo } from "react";
import type { PagedDiff } from "../../../api/pagedDiff";
import { filesToShow } from "../model/files";

/** The files that the filter lets through, in order. A page or a decision changes only `files`, and sorts nothing. */
export function useShownFiles({ paths, files }: PagedDiff, filter: string) {
  const { order, shownPaths, hidden } = useMemo(() => {
    const shown = filesToShow(
      paths.map((path, index) => ({ path, index })),
      filter,
    );
    const shownPaths = shown.map(({ path }) => path);
    const hidden = new Set(shown.length < paths.length ? paths : []);
    for (const path of shownPaths) hidden.delete(path);
    return { order: shown.map(({ index }) => index), shownPaths, hidden };
  }, [paths, filter]);
  return {
    files: useMemo(
      () => order.map((index) => files[index]).filter((file) => file !== undefined),
      [order, files],
    ),
    paths: shownPaths,
    hidden,
  };
}
