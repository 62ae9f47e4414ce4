// Lays a whole diff out, reusing the rows of the files that haven't changed.

import type { Comment, DiffFile, Finding, PlacedFinding } from "../../api/types";
import { stopsMerge } from "../../audit/findings";
import { isListed } from "../../workflows/standing";
import type { Block } from "./blocks";
import { type FileLayout, type FileOptions, layOutFile } from "./fileRows";
import { type DraftPlace, type Notes, type Viewpoint, withNotes } from "./places";
import type { Row } from "./rows";

export interface Layout {
  rows: Row[];
  blocks: Block[];
  /** The rows of each block, and of each file by its path. */
  extents: { get(owner: Block | string): Extent | undefined };
}

/** Indexes of rows. */
export interface Extent {
  first: number;
  last: number;
}

export interface LayoutInput {
  files: DiffFile[];
  optionsOf: (file: DiffFile) => FileOptions;
  findings?: Finding[];
  /** The workflows' findings, as `findings` are the audit's. */
  placed?: PlacedFinding[];
  comments: Comment[];
  drafts: DraftPlace[];
  view: Viewpoint;
}

const laidOut = new WeakMap<DiffFile, { options: FileOptions; layout: FileLayout }>();

function cachedLayout(file: DiffFile, options: FileOptions): FileLayout {
  const cached = laidOut.get(file);
  if (cached && agrees(cached.options, options) && agrees(options, cached.options)) return cached.layout;
  const layout = layOutFile(file, options);
  laidOut.set(file, { options, layout });
  return layout;
}

function agrees(one: FileOptions, other: FileOptions) {
  let name: keyof FileOptions;
  for (name in one) if (one[name] !== other[name]) return false;
  return true;
}

const noNotes = (): Notes => ({ findings: [], placed: [], threads: [], drafts: [] });

export function layOut({
  files,
  optionsOf,
  findings = [],
  placed = [],
  comments,
  drafts,
  view,
}: LayoutInput): Layout {
  const elsewhere: Notes = noNotes();
  const paths = new Set<string | null>(files.map((file) => file.path));
  const notes = new Map<string | null, Notes>();
  const on = (path: string | null) =>
    paths.has(path) ? (notes.get(path) ?? notes.set(path, noNotes()).get(path)) : undefined;
  for (const finding of findings) {
    const outlivesItsFile = finding.file === null || stopsMerge(finding);
    (on(finding.file) ?? (outlivesItsFile ? elsewhere : null))?.findings.push(finding);
  }
  for (const it of placed.filter(({ finding }) => finding.state !== "dropped")) {
    (on(it.file) ?? (isListed(it) ? elsewhere : null))?.placed.push(it);
  }
  for (const root of comments.filter((comment) => comment.kind === "comment" && comment.replyTo === null)) {
    (on(root.file) ?? (root.resolved ? null : elsewhere))?.threads.push(root);
  }
  for (const place of drafts) (on(place.file) ?? elsewhere).drafts.push(place);

  const rows = withNotes([], null, elsewhere, view);
  const blocks: Block[] = [];
  const ofFiles = new Map<string, Extent>();
  for (const file of files) {
    const [options, first, own] = [optionsOf(file), rows.length, notes.get(file.path)];
    const layout = cachedLayout(file, own ? { ...options, sketch: false } : options);
    for (const row of own ? withNotes(layout.rows, file, own, view) : layout.rows) rows.push(row);
    for (const block of layout.blocks) blocks.push(block);
    ofFiles.set(file.path, { first, last: rows.length });
    rows.push({ kind: "end", key: `${file.path}\0end`, file, block: null });
  }
  return { rows, blocks, extents: extentsOf(rows, ofFiles) };
}

/** A file's blocks are looked for only once one of them is asked about. */
function extentsOf(rows: Row[], ofFiles: Map<string, Extent>): Layout["extents"] {
  const ofBlocks = new Map<Block, Extent>();
  const searched = new Set<string>();
  function search(path: string) {
    searched.add(path);
    const { first, last } = ofFiles.get(path) ?? { first: 0, last: 0 };
    for (let index = first; index < last; index++) {
      const block = rows[index]?.block;
      if (block) ofBlocks.set(block, { first: ofBlocks.get(block)?.first ?? index, last: index });
    }
  }
  return {
    get(owner) {
      if (typeof owner === "string") return ofFiles.get(owner);
      if (!searched.has(owner.path)) search(owner.path);
      return ofBlocks.get(owner);
    },
  };
}

/** From the first row that passes `test` to the last. */
export function extentWhere(rows: Row[], test: (row: Row) => boolean): Extent | undefined {
  const first = rows.findIndex(test);
  return first < 0 ? undefined : { first, last: rows.findLastIndex(test) };
}
