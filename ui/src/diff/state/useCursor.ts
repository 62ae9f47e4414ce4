// The block, or the one hunk in it, that the keys act on.

import { useEffect, useEffectEvent, useMemo } from "react";
import type { HunkId, Task } from "../../api/types";
import type { Block } from "../model/blocks";
import { nextUndecided, sameBlock } from "../model/bookmarks";
import { idsOf, needsDecision } from "../model/decisions";
import { extentWhere, type Layout } from "../model/layout";
import { linesOf, type Row } from "../model/rows";
import { useKept } from "./kept";
import type { Viewport } from "./useViewport";

/** A place that can be found again in a later layout. With only a path, it is the file's first block. */
interface Spot {
  path: string;
  block?: Block;
  hunk?: HunkId;
  /** The hunk is meant, not its block. */
  alone?: boolean;
}

export type Cursor = ReturnType<typeof useCursor>;

function blockAt(blocks: Block[], { path, block, hunk }: Spot): Block | undefined {
  const inFile = blocks.filter((other) => other.path === path);
  const holding = inFile.find((other) => other.hunks.some(({ id }) => id === hunk));
  return holding ?? (block ? sameBlock(blocks, block) : (inFile[0] ?? blocks[0]));
}

function extentOf(layout: Layout, spot: Spot) {
  const block = blockAt(layout.blocks, spot);
  if (!block) return undefined;
  const isOfHunk = (row: Row) => linesOf(row).some((line) => line.change?.hunk.id === spot.hunk);
  const isPart = spot.alone && block.hunks.length > 1;
  return (isPart && extentWhere(layout.rows, isOfHunk)) || layout.extents.get(block);
}

export function useCursor(task: Task, name: string, { blocks }: Layout, { reveal }: Viewport) {
  const [kept, setSpot] = useKept<Spot | undefined>(task, `${name} cursor`, undefined);
  const start = kept ? undefined : (nextUndecided(blocks, undefined) ?? blocks[0]);
  if (start) setSpot({ path: start.path, block: start });
  const block = useMemo(() => kept && blockAt(blocks, kept), [blocks, kept]);
  const hunk = kept?.alone && !block?.folded ? block?.hunks.find(({ id }) => id === kept.hunk) : undefined;

  function goTo(spot: Spot) {
    setSpot(spot);
    reveal({ find: (layout) => extentOf(layout, spot), align: "start" });
  }
  const goToBlock = (to: Block | undefined) => to && goTo({ path: to.path, block: to });
  const goToHunk = (to: Block, id: HunkId) => goTo({ path: to.path, block: to, hunk: id, alone: true });

  function goToFile(path: string) {
    setSpot({ path });
    reveal({ find: ({ extents }) => extents.get(path), align: "top" });
  }

  const resume = useEffectEvent(() => kept && goTo(kept));
  useEffect(() => {
    resume();
  }, []);

  const index = block ? blocks.indexOf(block) : -1;
  return {
    block,
    /** Set when one hunk of a block of several is meant. */
    hunk: block && block.hunks.length > 1 ? hunk : undefined,
    /** One hunk was meant, and it has been edited. */
    lapsed: Boolean(kept?.alone && !hunk && block && !block.folded && block.hunks.length > 1),
    hunks: hunk ? [hunk] : (block?.hunks ?? []),
    goTo,
    goToBlock,
    goToFile,
    /** Moves without scrolling. */
    rest: (on: Block) => on !== block && setSpot({ path: on.path, block: on }),
    step: (by: 1 | -1) => goToBlock(blocks[index + by] ?? block),

    stepHunk(by: 1 | -1) {
      if (!block) return;
      const ids = block.folded ? [] : idsOf(block.hunks);
      const within = hunk ? ids[ids.indexOf(hunk.id) + by] : by > 0 && ids.length > 1 ? ids[0] : undefined;
      const next = blocks[index + by];
      const beyond = next?.hunks.at(by > 0 ? 0 : -1);
      if (within) goToHunk(block, within);
      else if (next && beyond) goToHunk(next, beyond.id);
    },

    /** Passes over files in which everything is folded as accepted. */
    stepFile(by: 1 | -1) {
      const paths = [...new Set(blocks.map(({ path }) => path))];
      const path = block && (paths[paths.indexOf(block.path) + by] ?? (by < 0 && block.path));
      if (path) goToFile(path);
    },

    /** To the next hunk that waits for the person, other than those `passed`. Gives whether there is one. */
    advance(passed: readonly HunkId[]): boolean {
      const next = nextUndecided(blocks, block, passed);
      const waiting = next?.hunks.find((other) => needsDecision(other) && !passed.includes(other.id));
      if (next && waiting && hunk && next === block) goToHunk(next, waiting.id);
      else goToBlock(next);
      return next !== undefined;
    },
  };
}
