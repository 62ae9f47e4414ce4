// Lays a whole diff out, reusing the rows of the files that haven't changed.

import type { AuditFinding, Comment, DiffFile, PlacedFinding } from "../../../api/types";
import type { DraftPlace } from "../../../state/draftKeys";
import { stopsMerge } from "../../../widgets/findings/audit";
import { isListed } from "../../../widgets/workflows/status";
import type { Block } from "./blocks";
import { type FileLayout, type FileOptions, layOutFile } from "./fileRows";
import { type Notes, type Viewpoint, withNotes } from "./places";
import type { Row } from "./rows";

export interface Layout {
  rows: Row[];
  blocks: Block[];
  /** The rows of each block, and of each file by its path. */
  extents: { get(owner: Block | string): Extent | undefined };
}

/** The indexes of the first and the last of a run of rows. */
export interface Extent {
  first: number;
  last: number;
}

export interface LayoutInput {
  files: DiffFile[];
  /** The paths that the filter leaves out. Their notes are left out with them. */
  hidden?: ReadonlySet<string | null>;
  optionsOf: (file: DiffFile) => FileOptions;
  findings?: AuditFinding[];
  /** The workflows' findings. `findings` are the audit's. */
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
  hidden,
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
  /** The notes of a file in the diff. Undefined for any other path. */
  function notesOn(path: string | null) {
    if (!paths.has(path) && !hidden?.has(path)) return undefined;
    const known = notes.get(path) ?? noNotes();
    notes.set(path, known);
    return known;
  }

  // A note whose file is not in the diff goes above the first file if it still matters, and is left out otherwise.
  for (const finding of findings) {
    const onFile = notesOn(finding.file);
    if (onFile) onFile.findings.push(finding);
    else if (finding.file === null || stopsMerge(finding)) elsewhere.findings.push(finding);
  }
  for (const it of placed.filter(({ finding }) => finding.state !== "dropped")) {
    const onFile = notesOn(it.file);
    if (onFile) onFile.placed.push(it);
    else if (isListed(it)) elsewhere.placed.push(it);
  }
  for (const root of comments.filter((comment) => comment.kind === "comment" && comment.replyTo === null)) {
    const onFile = notesOn(root.file);
    if (onFile) onFile.threads.push(root);
    else if (!root.resolved) elsewhere.threads.push(root);
  }
  for (const place of drafts) (notesOn(place.file) ?? elsewhere).drafts.push(place);

  const rows = withNotes([], null, elsewhere, view);
  const blocks: Block[] = [];
  const ofFiles = new Map<string, Extent>();
  for (const file of files) {
    const options = optionsOf(file);
    const first = rows.length;
    const own = notes.get(file.path);
    const layout = cachedLayout(file, own ? { ...options, placeholder: false } : options);
    for (const row of own ? withNotes(layout.rows, file, own, view) : layout.rows) rows.push(row);
    for (const block of layout.blocks) blocks.push(block);
    ofFiles.set(file.path, { first, last: rows.length });
    rows.push({ kind: "end", key: `${file.path}\0end`, file, block: null });
  }
  return { rows, blocks, extents: extentsOf(rows, ofFiles) };
}

/** Finds the extents of a file's blocks only when one of them is first asked for. */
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
