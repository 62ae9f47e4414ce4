// A diff of which only some files may have been read.

import type { Aids, Diff, DiffFile, DiffPage, DiffSummary, FileSummary } from "./types";

export interface PagedFile extends DiffFile {
  /** Set until the file's page has been read. The file then has no hunks and no blobs. */
  unloaded?: FileSummary;
}

export interface PagedDiff extends Diff {
  files: PagedFile[];
  /** The paths of `files`. The array stays the same when a page or a decision replaces some of the files. */
  paths: string[];
  /** A small diff comes whole. */
  isWhole: boolean;
  /** Only the diff from the base to the worktree has them, and they may come later than it. */
  aids?: Aids;
}

export function fromSummary({ diff, files: summaries, aids }: DiffSummary): PagedDiff {
  const isWhole = summaries.length === 0;
  const files = isWhole ? diff.files : summaries.map(unloadedFile);
  return { ...diff, files, paths: files.map(({ path }) => path), isWhole, aids: aids ?? undefined };
}

export const unloadedFile = (summary: FileSummary): PagedFile => ({
  path: summary.path,
  status: summary.status,
  generated: summary.generated,
  oldPath: null,
  oldBlob: null,
  newBlob: null,
  newLineCount: 0,
  binary: false,
  protected: false,
  hunks: [],
  unloaded: summary,
});

/** The other files stay the same objects, so their rows are reused. */
export function withPage(diff: PagedDiff, { files, counts, dropped }: DiffPage): PagedDiff {
  const read = new Map(files.map((file) => [file.path, file]));
  return { ...diff, counts, dropped, files: diff.files.map((file) => read.get(file.path) ?? file) };
}
