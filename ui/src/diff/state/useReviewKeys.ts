import { flushSync } from "react-dom";
import { showNotice } from "../../components/toast";
import { useHotkeys } from "../../keys/useHotkeys";
import type { Block } from "../model/blocks";
import { idsOf, isRead, needsDecision, restOf } from "../model/decisions";
import { SINCE_REVIEW } from "./useDiffs";
import { CONTEXT_STEP } from "./useFileViews";
import type { Review } from "./useReview";

/** The keys that shortcuts.ts lists. */
export function useReviewKeys(review: Review) {
  const { task, cursor, selection, actions, views, viewport, canDecide, scope } = review;
  const { picked } = selection;

  /** A key never acts on what is out of sight. The first press brings it back. */
  const onBlock = (act: (block: Block) => void) => () => {
    if (!cursor.block) return;
    if (cursor.lapsed) showNotice("That hunk has changed, so the cursor is now on its whole block");
    if (!cursor.lapsed && viewport.list.current?.shows(cursor.block)) act(cursor.block);
    else cursor.goToBlock(cursor.block);
  };

  /** A key that was meant for some lines must not fall on their whole block. */
  const onLinesOrBlock = (onLines: () => void, act: (block: Block) => void) => () => {
    if (picked && viewport.list.current?.showsAnyOf(picked.extent)) onLines();
    else if (picked) viewport.reveal({ find: () => picked.extent, align: "start" });
    else if (!selection.lapsed) onBlock(act)();
    else {
      selection.clear();
      showNotice("The selected lines have changed, so they are no longer selected");
    }
  };

  const deciding = (decision: "accepted" | "rejected") =>
    onLinesOrBlock(
      () => actions.decideLines(decision),
      () => {
        actions.decide(restOf(cursor.hunks), decision);
        cursor.advance(idsOf(cursor.hunks));
      },
    );

  const moving = (move: () => void) => () => {
    selection.clear();
    move();
  };

  function acceptFile({ path }: Block) {
    const hunks = review.files.find((file) => file.path === path)?.hunks ?? [];
    actions.decide(hunks.filter(needsDecision), "accepted");
    cursor.advance(idsOf(hunks));
  }

  function nextUndecided() {
    const found = cursor.advance(idsOf(cursor.block?.hunks ?? [])) || cursor.advance([]);
    if (!found) showNotice("Every hunk here is decided");
  }

  function filterFiles() {
    flushSync(() => review.tree.set(true));
    review.filter.field.current?.select();
  }

  useHotkeys({
    j: moving(() => cursor.step(1)),
    k: moving(() => cursor.step(-1)),
    "Shift+J": moving(() => cursor.stepHunk(1)),
    "Shift+K": moving(() => cursor.stepHunk(-1)),
    n: moving(() => cursor.stepFile(1)),
    p: moving(() => cursor.stepFile(-1)),
    g: moving(nextUndecided),

    a: canDecide && deciding("accepted"),
    r: canDecide && deciding("rejected"),
    w:
      canDecide &&
      onLinesOrBlock(actions.askWhyOfLines, ({ path }) =>
        actions.askWhy(path, restOf(cursor.hunks), { movesOn: true }),
      ),
    x: canDecide && onBlock(() => actions.decide(cursor.hunks.filter(isRead), "pending")),
    "Shift+F": canDecide && onBlock(acceptFile),
    u: canDecide && (() => review.history("undo")),
    "Shift+U": canDecide && (() => review.history("redo")),
    c:
      task.status !== "deleted" &&
      onLinesOrBlock(
        () => picked && actions.commentOn(picked.path, picked.lines),
        (block) => actions.commentOnBlock(block, cursor.hunks),
      ),

    "Shift+ArrowDown": () => selection.step(1, true, cursor.block),
    "Shift+ArrowUp": () => selection.step(-1, true, cursor.block),
    ArrowDown: picked !== null && (() => selection.step(1, false, cursor.block)),
    ArrowUp: picked !== null && (() => selection.step(-1, false, cursor.block)),
    Escape: selection.clear,

    e: onBlock((block) => views.expandAround(block, CONTEXT_STEP)),
    z: onBlock(({ path, folded }) => views.set(path, { open: folded ?? false })),
    o:
      task.worktree !== null &&
      onBlock(({ path, changes }) => actions.openInEditor(path, changes[0].newFirst)),
    s: review.whole.lastReview !== null && (() => review.setScope(scope.sinceReview ? {} : SINCE_REVIEW)),
    v: moving(() => review.split.set(!review.split.on)),
    f: filterFiles,
    "/": review.search.open,
    "Mod+f": review.search.open,
  });
}
