// Lays a diff out. When only some of its files change, only their rows are made again.

import type { PagedFile } from "../../../api/pagedDiff";
import type { AuditFinding, Comment, DiffFile, PlacedFinding } from "../../../api/types";
import type { DraftPlace } from "../../../state/draftKeys";
import { stopsMerge } from "../../../widgets/findings/audit";
import { isListed } from "../../../widgets/workflows/status";
import type { Block } from "./blocks";
import { type FileLayout, type FileOptions, layOutFile } from "./fileRows";
import { type Notes, type Viewpoint, withNotes } from "./places";
import type { Row } from "./rows";
import { layOutUnloaded } from "./unloaded";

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
  files: PagedFile[];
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

/** The notes on each file, and those that go above the first. */
function sortNotes({ files, hidden, findings = [], placed = [], comments, drafts }: LayoutInput) {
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
  return { byPath: notes, elsewhere };
}

/** A layout, with what it takes to replace one file in it. */
interface FileByFile {
  files: PagedFile[];
  rows: Row[];
  blocks: Block[];
  /** The index of each file's first row and first block, and then the lengths of the two lists. */
  rowStarts: number[];
  blockStarts: number[];
  /** Each file's index, by its path. */
  positions: ReadonlyMap<string, number>;
  notes: ReadonlyMap<string | null, Notes>;
}

type Settings = Omit<LayoutInput, "files">;

/** Replacing a file copies the lists, so for more files than this it is quicker to start again. */
const MOST_REPLACED = 32;

export const layOut = (input: LayoutInput) => layoutMaker(input)(input.files);

/** A function that lays files out with these settings. It starts from its previous result where it can. */
export function layoutMaker(settings: Settings) {
  let last: FileByFile | undefined;
  return (files: PagedFile[]): Layout => {
    last = (last && withFiles(last, files, settings)) ?? fromNothing({ ...settings, files });
    return { rows: last.rows, blocks: last.blocks, extents: extentsOf(last) };
  };
}

function fileLayout(file: PagedFile, notes: Notes | undefined, { optionsOf, view }: Settings): FileLayout {
  const options = optionsOf(file);
  const { rows, blocks } = file.unloaded
    ? layOutUnloaded(file, file.unloaded, options)
    : cachedLayout(file, options);
  const end: Row = { kind: "end", key: `${file.path}\0end`, file, block: null };
  return { rows: [...(notes ? withNotes(rows, file, notes, view) : rows), end], blocks };
}

function fromNothing(input: LayoutInput): FileByFile {
  const { files, view } = input;
  const { byPath: notes, elsewhere } = sortNotes(input);
  const rows = withNotes([], null, elsewhere, view);
  const blocks: Block[] = [];
  const [rowStarts, blockStarts] = [[rows.length], [0]];
  const positions = new Map<string, number>();
  for (const [position, file] of files.entries()) {
    const own = fileLayout(file, notes.get(file.path), input);
    for (const row of own.rows) rows.push(row);
    for (const block of own.blocks) blocks.push(block);
    rowStarts.push(rows.length);
    blockStarts.push(blocks.length);
    positions.set(file.path, position);
  }
  return { files, rows, blocks, rowStarts, blockStarts, positions, notes };
}

/** Undefined unless `files` are those of `last`, with new contents for a few. */
function withFiles(last: FileByFile, files: PagedFile[], settings: Settings): FileByFile | undefined {
  const changed = files.filter((file, position) => file !== last.files[position]);
  if (files.length !== last.files.length || changed.length > MOST_REPLACED) return undefined;
  let { rows, blocks, rowStarts, blockStarts } = last;
  for (const file of changed) {
    const position = last.positions.get(file.path);
    if (position === undefined || files[position] !== file) return undefined;
    const own = fileLayout(file, last.notes.get(file.path), settings);
    [rows, rowStarts] = replaceRun(rows, rowStarts, position, own.rows);
    [blocks, blockStarts] = replaceRun(blocks, blockStarts, position, own.blocks);
  }
  return { ...last, files, rows, blocks, rowStarts, blockStarts };
}

/** `starts` cuts `items` into runs. Gives both with `run` in place of the one at `position`. */
function replaceRun<Item>(
  items: Item[],
  starts: number[],
  position: number,
  run: Item[],
): [Item[], number[]] {
  const [from = 0, to = 0] = starts.slice(position, position + 2);
  const growth = run.length - (to - from);
  return [
    items.slice(0, from).concat(run, items.slice(to)),
    growth === 0 ? starts : starts.map((start, at) => (at > position ? start + growth : start)),
  ];
}

/** Finds the extents of a file's blocks only when one of them is first asked for. */
function extentsOf({ rows, rowStarts, positions }: FileByFile): Layout["extents"] {
  function ofFile(path: string): Extent | undefined {
    const position = positions.get(path);
    if (position === undefined) return undefined;
    const [first = 0, next = 0] = rowStarts.slice(position, position + 2);
    return { first, last: next - 1 };
  }
  const ofBlocks = new Map<Block, Extent>();
  const searched = new Set<string>();
  function search(path: string) {
    searched.add(path);
    const { first, last } = ofFile(path) ?? { first: 0, last: 0 };
    for (let index = first; index < last; index++) {
      const block = rows[index]?.block;
      if (block) ofBlocks.set(block, { first: ofBlocks.get(block)?.first ?? index, last: index });
    }
  }
  return {
    get(owner) {
      if (typeof owner === "string") return ofFile(owner);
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
