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
  extents: Map<Block | string, Extent>;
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
  const names = Object.keys({ ...cached?.options, ...options }) as (keyof FileOptions)[];
  if (cached && names.every((name) => cached.options[name] === options[name])) return cached.layout;
  const layout = layOutFile(file, options);
  laidOut.set(file, { options, layout });
  return layout;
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
  const notes = new Map<string | null, Notes>(files.map((file) => [file.path, noNotes()]));
  for (const finding of findings) {
    const outlivesItsFile = finding.file === null || stopsMerge(finding);
    (notes.get(finding.file) ?? (outlivesItsFile ? elsewhere : null))?.findings.push(finding);
  }
  for (const it of placed.filter(({ finding }) => finding.state !== "dropped")) {
    (notes.get(it.file) ?? (isListed(it) ? elsewhere : null))?.placed.push(it);
  }
  for (const root of comments.filter((comment) => comment.kind === "comment" && comment.replyTo === null)) {
    (notes.get(root.file) ?? (root.resolved ? null : elsewhere))?.threads.push(root);
  }
  for (const place of drafts) (notes.get(place.file) ?? elsewhere).drafts.push(place);

  const rows = withNotes([], null, elsewhere, view);
  const blocks: Block[] = [];
  for (const file of files) {
    const layout = cachedLayout(file, optionsOf(file));
    for (const row of withNotes(layout.rows, file, notes.get(file.path) ?? elsewhere, view)) rows.push(row);
    for (const block of layout.blocks) blocks.push(block);
    rows.push({ kind: "end", key: `${file.path}\0end`, file, block: null });
  }
  return { rows, blocks, extents: extentsOf(rows) };
}

function extentsOf(rows: Row[]): Layout["extents"] {
  const extents: Layout["extents"] = new Map();
  const reach = (owner: Block | string, index: number) =>
    extents.set(owner, { first: extents.get(owner)?.first ?? index, last: index });
  rows.forEach(({ kind, file, block }, index) => {
    if (file && (kind === "file" || kind === "end")) reach(file.path, index);
    if (block && (rows[index - 1]?.block !== block || rows[index + 1]?.block !== block)) reach(block, index);
  });
  return extents;
}

/** From the first row that passes `test` to the last. */
export function extentWhere(rows: Row[], test: (row: Row) => boolean): Extent | undefined {
  const first = rows.findIndex(test);
  return first < 0 ? undefined : { first, last: rows.findLastIndex(test) };
}
