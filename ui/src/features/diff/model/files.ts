// The order of a diff's files, which the tree and the rows share.

import type { PagedFile } from "../../../api/pagedDiff";
import { fold } from "../../../lib/fold";

export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

const order = (one: string, other: string) => Number(one > other) - Number(one < other);

/** A folder's files stay together, before its subfolders. Those at the root come last. Case only breaks ties. */
function sortKey(path: string): string {
  const folder = `${folderOf(path)}/`;
  return [Number(folder === "/"), folder.toLowerCase(), folder, path.toLowerCase(), path].join("\0");
}

export const comparePaths = (one: string, other: string) => order(sortKey(one), sortKey(other));

/** This word of the filter asks for only the hunks that have gaps in their evidence. */
const GAPS = "has:gap";

export const asksForGaps = (filter: string) => filter.split(/\s+/).includes(GAPS);

export function withGapsToggled(filter: string) {
  const others = filter.split(/\s+/).filter((word) => word !== "" && word !== GAPS);
  return (asksForGaps(filter) ? others : [GAPS, ...others]).join(" ");
}

/**
 * Each word of the filter must be in the path, and a word that starts with "!" must not. `withGaps` has the paths
 * that pass if the filter asks for gaps.
 */
export function filesToShow<File extends { path: string }>(
  files: File[],
  filter: string,
  withGaps?: { has: (path: string) => boolean },
): File[] {
  const onlyGaps = asksForGaps(filter);
  const words = fold(onlyGaps ? withGapsToggled(filter) : filter).match(/!?[^\s!]\S*/g) ?? [];
  const passes = (path: string) =>
    words.every((word) => (word.startsWith("!") ? !path.includes(word.slice(1)) : path.includes(word)));
  return files
    .filter((file) => !onlyGaps || withGaps?.has(file.path))
    .filter((file) => words.length === 0 || passes(fold(file.path)))
    .map((file) => ({ file, key: sortKey(file.path) }))
    .sort((one, other) => order(one.key, other.key))
    .map(({ file }) => file);
}

/** `files` in the order of these paths. Any other comes last. */
export function inOrder<File extends { path: string }>(files: File[], paths: readonly string[]): File[] {
  const places = new Map([...new Set(paths)].map((path, place) => [path, place]));
  const placeOf = ({ path }: File) => places.get(path) ?? paths.length;
  return files.toSorted((one, other) => placeOf(one) - placeOf(other));
}

export const lineCountsOf = ({ hunks, unloaded }: PagedFile) => ({
  additions: unloaded?.additions ?? hunks.reduce((sum, hunk) => sum + hunk.newLines, 0),
  deletions: unloaded?.deletions ?? hunks.reduce((sum, hunk) => sum + hunk.oldLines, 0),
});
