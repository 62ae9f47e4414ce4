// Lays one file out as rows.

import type { DiffFile, Hunk, HunkId } from "../../../api/types";
import type { FileView, Round } from "../../../state/place";
import type { ChapterMark, FileAids } from "./aids";
import { type Block, blocksOf, type Change, CONTEXT, changesOf, hasLines } from "./blocks";
import { Context } from "./context";
import { distinct, isAcceptedEarlier } from "./decisions";
import { foldGroups } from "./foldGroups";
import { imageType } from "./images";
import { sideBySide, withMoves } from "./movedLines";
import { changedLines, type Gap, type Line, type Row, type RowContent } from "./rows";

export interface FileOptions extends FileView {
  split: boolean;
  acceptedEarlier: Round["accepted"];
  aids?: FileAids | undefined;
  /** If set, the blocks that have none of these hunks are left out. */
  only?: ReadonlySet<HunkId> | undefined;
  /** All lines of the new side. They are loaded when the reader first opens more context. */
  wholeText?: readonly string[] | undefined;
}

export interface FileLayout {
  rows: Row[];
  blocks: Block[];
}

export function layOutFile(file: DiffFile, options: FileOptions): FileLayout {
  const open = options.open ?? !file.generated;
  const builder = new RowBuilder(file, options);
  if (!open) {
    const block = foldedBlock(file);
    builder.add("file", { kind: "file", open }, block);
    if (options.open === undefined) builder.add("folded", { kind: "folded" }, block);
    return { rows: builder.rows, blocks: block ? [block] : [] };
  }

  builder.add("file", { kind: "file", open });
  const earlier = new Set(file.hunks.filter((hunk) => isAcceptedEarlier(hunk, options.acceptedEarlier)));
  const shown = options.showAccepted ?? false;
  if (earlier.size > 0) builder.add("accepted", { kind: "accepted", hunks: [...earlier], shown });
  const againstBase = (hunk: Hunk) => earlier.has(hunk) || (options.againstBase?.includes(hunk.id) ?? false);
  const unaccepted = file.hunks.filter((hunk) => shown || !earlier.has(hunk));
  const { hunks, examples, groupBlocks, strip } = foldGroups(
    file,
    unaccepted,
    options.aids,
    options.showGrouped,
  );
  const allChanges = hunks.flatMap((hunk) => changesOf(hunk, againstBase(hunk)));
  const { kept, leftOut } = keepOnly(blocksOf(file.path, allChanges, examples), options.only);
  const changes = leftOut > 0 ? kept.flatMap((block) => block.changes) : allChanges;
  const blocks = [...groupBlocks, ...kept];
  if (leftOut > 0) builder.add("filtered", { kind: "filtered", count: leftOut });
  if (strip) builder.add("grouped", strip);
  const context = new Context(file, changes.filter(hasLines), options.expansions ?? {}, options.wholeText);

  let lastChapter: ChapterMark | undefined;
  const heading = (block: Block) => {
    builder.add(`block ${block.key}`, { kind: "block" }, block);
    for (const mark of new Set(block.hunks.map(({ id }) => options.aids?.chapters.get(id)))) {
      if (mark && mark !== lastChapter)
        builder.add(`chapter ${block.key} ${mark.chapter?.number}`, { kind: "chapter", mark }, block);
      lastChapter = mark;
    }
    if (block.lead) builder.add(`about ${block.key}`, { kind: "group", lead: block.lead }, block);
    for (const hunk of block.hunks.filter((hunk) => hunk.sinceAccepted && !earlier.has(hunk))) {
      builder.add(
        `edited ${block.key} ${hunk.id}`,
        { kind: "edited", hunk, againstBase: againstBase(hunk) },
        block,
      );
    }
    const [change] = block.changes;
    if (showsImage(file, change)) builder.add(`image ${change.hunk.id}`, { kind: "image", change }, block);
  };

  let index = 0;
  let previous: Block | null = null;
  for (const block of blocks) {
    block.changes.forEach((change, position) => {
      if (hasLines(change)) {
        builder.between(context.before(index++), previous, block, position === 0 ? heading : null);
        builder.change(change, block, block.changes[position - 1]?.hunk.id !== change.hunk.id);
        previous = block;
      } else heading(block);
      const { hunk } = change;
      const next = block.changes[position + 1]?.hunk;
      if (
        hunk.reason &&
        !groupBlocks.includes(block) &&
        (next?.reason !== hunk.reason || next.decidedBy !== hunk.decidedBy)
      ) {
        builder.add(`reason ${hunk.id} ${change.newFirst}`, { kind: "reason", hunk }, block);
      }
    });
  }
  if (previous) builder.between(context.before(index), previous, null, null);
  return { rows: builder.rows, blocks };
}

/** Blocks stay whole, or a hunk that was left out would pass for the unchanged lines around its neighbour. */
function keepOnly(blocks: Block[], only: FileOptions["only"]) {
  if (!only) return { kept: blocks, leftOut: 0 };
  const isKept = ({ hunks }: Block) => hunks.some(({ id }) => only.has(id));
  const others = blocks.filter((block) => !isKept(block));
  return { kept: blocks.filter(isKept), leftOut: others.flatMap(({ hunks }) => hunks).length };
}

/** A folded file is one block, so that the keys stop at it and can decide it. */
function foldedBlock({ path, hunks }: DiffFile): Block | null {
  const [change] = hunks.slice(0, 1).flatMap((hunk) => changesOf(hunk, true));
  return change
    ? { key: `${path}\0folded`, path, hunks: distinct(hunks), changes: [change], folded: true }
    : null;
}

/** An image is shown with the hunk that changes its content, not with a rename or a mode change. */
function showsImage(file: DiffFile, change: Change): boolean {
  if (!imageType(file.path) || file.oldBlob === file.newBlob) return false;
  return change.hunk === (file.hunks.find((hunk) => hunk.kind === "lines") ?? file.hunks.at(-1));
}

class RowBuilder {
  readonly rows: Row[] = [];
  private readonly split: boolean;

  constructor(
    private readonly file: DiffFile,
    private readonly options: FileOptions,
  ) {
    this.split = options.split && file.oldBlob !== null && file.newBlob !== null;
  }

  add(name: string, content: RowContent, block: Block | null = null) {
    this.rows.push({ ...content, key: `${this.file.path}\0${name}`, file: this.file, block });
  }

  /**
   * Adds the unchanged lines between two changes. The usual context belongs to the block beside it, and any
   * more that the reader has opened belongs to none.
   */
  between(
    { head, gap, tail }: { head: Line[]; gap: Gap | null; tail: Line[] },
    above: Block | null,
    below: Block | null,
    heading: ((block: Block) => void) | null,
  ) {
    const within = above === below ? above : null;
    const [first, second] = gap ? [head, tail] : cut([...head, ...tail], below ? CONTEXT : 0);
    const [opened, leading] = cut(second, CONTEXT);
    for (const [index, line] of first.entries()) this.context(line, index < CONTEXT ? above : within);
    if (gap && this.file.newBlob)
      this.add(`gap ${gap.down?.key} ${gap.up?.key}`, { kind: "gap", gap }, within);
    for (const line of opened) this.context(line, within);
    if (below) heading?.(below);
    for (const line of leading) this.context(line, below);
  }

  change(change: Change, block: Block, opensHunk: boolean) {
    const [removed, added] = changedLines(change);
    const { aids, showGrouped = false } = this.options;
    const noted = (lines: Line[]) =>
      aids?.moves.length && !change.againstAccepted ? withMoves(lines, aids.moves, showGrouped) : lines;
    const rows = this.split
      ? sideBySide(noted(removed), noted(added))
      : [...noted(removed), ...noted(added)].map((item) => (item.kind === "move" ? item : [item]));
    let lead = opensHunk && block.hunks.length > 1 && change.hunk.decidable ? change.hunk : null;
    const rejections = change.hunk.rejectedElsewhere;
    const endingAt = rejections && new Map(rejections.map((rejection) => [rejection.lastLine, rejection]));
    for (const cells of rows) {
      if (!Array.isArray(cells)) {
        this.add(`move ${cells.at.side} ${cells.line}`, cells, block);
        continue;
      }
      const line = cells.at(-1) ?? cells[0];
      const name = line?.new ? `+${line.new}` : `-${line?.old} ${change.newFirst}`;
      this.lines(name, cells, lead, block);
      lead = null;
      const rejection = line?.new && endingAt?.get(line.new);
      if (rejection) this.add(`rejected ${name}`, { kind: "rejectedElsewhere", rejection }, block);
    }
  }

  private context(line: Line, block: Block | null) {
    this.lines(`+${line.new}`, this.split ? [line, line] : [line], null, block);
  }

  /** Doesn't use `add`, whose object spread is too slow for hundreds of thousands of lines. */
  private lines(name: string, cells: (Line | null)[], lead: Hunk | null, block: Block | null) {
    this.rows.push({ kind: "lines", cells, lead, key: `${this.file.path}\0${name}`, file: this.file, block });
  }
}

/** Splits off the last `count` lines. */
function cut(lines: Line[], count: number): [Line[], Line[]] {
  const at = Math.max(0, lines.length - count);
  return [lines.slice(0, at), lines.slice(at)];
}
