// Lays a whole diff out, reusing the rows of the files that haven't changed.

import type { Comment, DiffFile } from "../../api/types";
import type { Block } from "./blocks";
import { type FileLayout, type FileOptions, layOutFile } from "./fileRows";
import { type DraftPlace, type Notes, type Viewpoint, withNotes } from "./places";
import type { Row } from "./rows";

export interface Layout {
  rows: Row[];
  blocks: Block[];
}

export interface LayoutInput {
  files: DiffFile[];
  optionsOf: (file: DiffFile) => FileOptions;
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

export function layOut({ files, optionsOf, comments, drafts, view }: LayoutInput): Layout {
  const elsewhere: Notes = { threads: [], drafts: [] };
  const notes = new Map<string | null, Notes>(files.map((file) => [file.path, { threads: [], drafts: [] }]));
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
  return { rows, blocks };
}
