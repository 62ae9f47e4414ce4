// The cursor is on the block, or the one hunk in it, that the keys act on.
// It lives in the reader's place, outside React's state, so that a move renders only what `useCursorValue` selects.

import { useLayoutEffect, useMemo, useRef } from "react";
import { useStore } from "zustand";
import type { Group, Hunk, HunkId } from "../../../api/types";
import type { Place, PlaceStore, Spot } from "../../../state/place";
import { type Bookmark, updateView, viewIn } from "../../../state/place";
import type { Block } from "../model/blocks";
import { bookmarkBlock, nearestBlock, nextUndecided, sameBlock } from "../model/bookmarks";
import { needsDecision } from "../model/decisions";
import type { Layout } from "../model/layout";
import { extentWhere } from "../model/layout";
import type { Row } from "../model/rows";
import { linesOf } from "../model/rows";
import type { RowsTarget, Viewport } from "./useViewport";

/** Where the cursor is in the present layout. */
export interface Position {
  block: Block | undefined;
  /** Set when the cursor is on one hunk of a block of several. */
  hunk: Hunk | undefined;
  /** The hunks that a key acts on. */
  hunks: Hunk[];
  /** The cursor was on one hunk, which has since been edited, so now it is on the whole block. */
  lostItsHunk: boolean;
}

/** The moves that depend on the blocks around the cursor. */
interface Moves {
  step: (by: 1 | -1) => void;
  stepHunk: (by: 1 | -1) => void;
  stepFile: (by: 1 | -1) => void;
  advance: (skipped: readonly HunkId[]) => boolean;
  /** Goes to the first block of the cursor's file, or coming from below to the last. */
  enterFile: (by: 1 | -1, onOneHunk: boolean) => void;
}

/** It is given the moves of the layout in which it is finally made. */
type Move = (moves: Moves) => void;

export type Cursor = ReturnType<typeof useCursor>;

const NOWHERE: Position = { block: undefined, hunk: undefined, hunks: [], lostItsHunk: false };

const spotOn = (block: Block): Spot =>
  block.unloaded ? { path: block.path } : { path: block.path, block: bookmarkBlock(block) };

function blockAt(blocks: Block[], { path, block, hunk, line }: Spot): Block | undefined {
  const inFile = blocks.filter((other) => other.path === path);
  // A group's block has one of its members too, and comes first.
  const withHunk = inFile.findLast((other) => other.hunks.some(({ id }) => id === hunk));
  if (withHunk) return withHunk;
  if (block) return sameBlock(blocks, block);
  const ofItsGroup = hunk && blocks.find(({ lead }) => lead?.group.hunkIds.includes(hunk));
  if (ofItsGroup) return ofItsGroup;
  if (line === undefined && inFile[0]) return inFile[0];
  return nearestBlock(blocks, path, ({ changes }) => Math.abs(changes[0].newFirst - (line ?? 0)));
}

function positionAt(blocks: Block[], spot: Spot): Position {
  const block = blockAt(blocks, spot);
  if (!block) return NOWHERE;
  const isOnOneHunk = Boolean(spot.alone) && !block.folded && block.hunks.length > 1;
  const hunk = isOnOneHunk ? block.hunks.find(({ id }) => id === spot.hunk) : undefined;
  return { block, hunk, hunks: hunk ? [hunk] : block.hunks, lostItsHunk: isOnOneHunk && !hunk };
}

/** `positionAt`, remembering its answers, since every row on screen asks after each move. */
function positionFinder(blocks: Block[]) {
  const known = new WeakMap<Spot, Position>();
  return (spot: Spot | undefined): Position => {
    if (!spot) return NOWHERE;
    const position = known.get(spot) ?? positionAt(blocks, spot);
    known.set(spot, position);
    return position;
  };
}

/** The rows to scroll to: the hunk's if the cursor is on one of several, and otherwise the block's. */
function extentOf(layout: Layout, spot: Spot) {
  const { block, hunk } = positionAt(layout.blocks, spot);
  if (!block) return undefined;
  const isOfHunk = (row: Row) => linesOf(row).some((line) => line.change?.hunk.id === hunk?.id);
  const ofHunk = hunk && extentWhere(layout.rows, isOfHunk);
  return ofHunk ?? layout.extents.get(block);
}

/** A value that depends on the cursor. The component renders again only when the value changes. */
export function useCursorValue<Value>(cursor: Cursor, select: (position: Position) => Value): Value {
  return useStore(cursor.place, (place) => select(cursor.positionIn(place)));
}

export function useCursor(
  place: PlaceStore,
  viewKey: string,
  { blocks }: Layout,
  { reveal }: Viewport,
  undecidedIn: (group: Group) => HunkId[],
) {
  const findPosition = useMemo(() => positionFinder(blocks), [blocks]);
  const positionIn = (state: Place) => findPosition(viewIn(state, viewKey).cursor);
  const position = () => positionIn(place.getState());
  const storedSpot = () => viewIn(place.getState(), viewKey).cursor;
  const targetAt = (spot: Spot | undefined): RowsTarget => ({
    find: (layout) => spot && extentOf(layout, spot),
    align: "start",
  });

  /** The moves that wait for the cursor's file to be read, oldest first. */
  const waiting = useRef<Move[]>([]);

  function setSpot(cursor: Spot | undefined) {
    waiting.current = [];
    updateView(place, viewKey, { cursor });
    if (place.getState().beforeFilter) place.setState({ beforeFilter: undefined });
  }

  function goTo(spot: Spot) {
    setSpot(spot);
    reveal(targetAt(spot));
  }

  function goToBlock(block: Block | undefined) {
    if (block) goTo(spotOn(block));
  }

  const goToHunk = (block: Block, hunk: HunkId) => goTo({ ...spotOn(block), hunk, alone: true });

  function goToFile(path: string) {
    setSpot({ path });
    reveal({ find: ({ extents }) => extents.get(path), align: "top" });
  }

  /** Goes to a block. If its file has not been read, `then` finishes the move once it is. */
  function approach(block: Block | undefined, then: Move) {
    goToBlock(block);
    if (block?.unloaded) waiting.current.push(then);
  }

  const moves: Moves = {
    step(by) {
      const { block } = position();
      if (block) approach(blocks[blocks.indexOf(block) + by] ?? block, (later) => later.enterFile(by, false));
    },

    stepHunk(by) {
      const { block, hunk } = position();
      if (!block) return;

      let inBlock: Hunk | undefined;
      if (hunk) inBlock = block.hunks[block.hunks.indexOf(hunk) + by];
      else if (by > 0 && !block.folded && block.hunks.length > 1) inBlock = block.hunks[0];
      if (inBlock) return goToHunk(block, inBlock.id);

      const nextBlock = blocks[blocks.indexOf(block) + by];
      const nearest = nextBlock?.hunks.at(by > 0 ? 0 : -1);
      if (nextBlock && nearest && !nextBlock.lead) goToHunk(nextBlock, nearest.id);
      else approach(nextBlock, (later) => later.enterFile(by, true));
    },

    stepFile(by) {
      const { block } = position();
      if (!block) return;
      const paths = [...new Set(blocks.map(({ path }) => path))];
      const next = paths[paths.indexOf(block.path) + by];
      if (next) goToFile(next);
      else if (by < 0) goToFile(block.path);
    },

    advance(skipped) {
      const { block, hunk } = position();
      const next = nextUndecided(blocks, block, skipped, undecidedIn);
      const undecided = next?.hunks.find((other) => needsDecision(other) && !skipped.includes(other.id));
      if (next && undecided && hunk && next === block) goToHunk(next, undecided.id);
      else approach(next, (later) => later.advance(skipped));
      return next !== undefined;
    },

    enterFile(by, onOneHunk) {
      const path = position().block?.path;
      const edge = by > 0 ? 0 : -1;
      const block = blocks.filter((other) => other.path === path).at(edge);
      const hunk = block?.hunks.at(edge);
      if (block && hunk && onOneHunk) goToHunk(block, hunk.id);
      else goToBlock(block);
    },
  };

  function makeWaitingMoves() {
    while (!position().block?.unloaded) {
      const [move, ...rest] = waiting.current;
      if (!move) return;
      waiting.current = [];
      move(moves);
      waiting.current.push(...rest);
    }
  }

  /** Keys that are pressed faster than pages arrive end where they would in a small diff. */
  function inTurn(move: Move) {
    waiting.current.push(move);
    makeWaitingMoves();
  }

  useLayoutEffect(() => {
    // The cursor starts on the first undecided block, as soon as there are blocks.
    if (!storedSpot() && !moves.advance([])) goToBlock(blocks[0]);
    makeWaitingMoves();
  });

  return {
    place,
    positionIn,
    /** For event handlers. A component that shows the cursor uses `useCursorValue`. */
    position,
    goTo,
    goToBlock,
    goToFile,
    target: () => targetAt(storedSpot()),
    positionOf: ({ cursor }: Bookmark) => findPosition(cursor),

    bookmark(): Bookmark {
      const { cursor, sight } = viewIn(place.getState(), viewKey);
      return { cursor, sight };
    },

    returnTo({ cursor, sight }: Bookmark) {
      setSpot(cursor);
      reveal(sight ? { sight } : targetAt(cursor));
    },

    moveWithoutScrolling(block: Block) {
      if (block !== position().block) setSpot(spotOn(block));
    },

    step: (by: 1 | -1) => inTurn((now) => now.step(by)),
    stepHunk: (by: 1 | -1) => inTurn((now) => now.stepHunk(by)),
    /** Skips files in which every hunk is folded as accepted. Going back from the first file goes to its top. */
    stepFile: (by: 1 | -1) => inTurn((now) => now.stepFile(by)),
    /** Goes to the next undecided hunk that is not among `skipped`. Returns whether there is one. */
    advance: moves.advance,
  };
}
