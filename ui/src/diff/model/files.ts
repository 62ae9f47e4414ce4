// The order of a diff's files, which the tree and the rows share.

import type { DiffFile } from "../../api/types";

export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

const order = (one: string, other: string) => Number(one > other) - Number(one < other);

const compare = (one: string, other: string) =>
  order(one.toLowerCase(), other.toLowerCase()) || order(one, other);

/** A folder's files stay together, before its subfolders. Those at the root come last. */
export function comparePaths(one: string, other: string): number {
  const [first, second] = [folderOf(one), folderOf(other)];
  if (first === second) return compare(one, other);
  return Number(first === "") - Number(second === "") || compare(`${first}/`, `${second}/`);
}

/** Each word of the filter must be in the path, and a word that starts with "!" must not. */
export function filesToShow(files: DiffFile[], filter: string): DiffFile[] {
  const words = filter.toLowerCase().match(/!?[^\s!]\S*/g) ?? [];
  const passes = (path: string) =>
    words.every((word) => (word.startsWith("!") ? !path.includes(word.slice(1)) : path.includes(word)));
  return files
    .filter((file) => passes(file.path.toLowerCase()))
    .sort((one, other) => comparePaths(one.path, other.path));
}

export const lineCountsOf = ({ hunks }: DiffFile) => ({
  additions: hunks.reduce((sum, hunk) => sum + hunk.newLines, 0),
  deletions: hunks.reduce((sum, hunk) => sum + hunk.oldLines, 0),
});
