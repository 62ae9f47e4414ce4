import { flushSync } from "react-dom";
import { plural } from "../../../lib/format";
import { showNotice, showWarning } from "../../../lib/toast";
import { useHotkeys } from "../../../lib/useHotkeys";
import { openHunkEvidence } from "../../../widgets/evidence/dialogs";
import { type Block, hasLines } from "../model/blocks";
import { idsOf, isRead, needsDecision, restOf } from "../model/decisions";
import { restOfGroup } from "../model/groups";
import { lookUpIn } from "../names/lookUp";
import { makeRule } from "./makeRule";
import { SINCE_REVIEW } from "./useDiffs";
import { CONTEXT_STEP } from "./useFileViews";
import type { Review } from "./useReview";

/** Binds the keys that features/help/diffShortcuts.ts lists. */
export function useReviewKeys(review: Review) {
  const { task, cursor, selection, actions, reasons, views, viewport, canDecide, scope, aids } = review;
  const { picked } = selection;

  /** Acts on the cursor's block. If that is out of sight, the first press only scrolls it into view. */
  const onBlock = (act: (block: Block) => void) => () => {
    const { block, lostItsHunk } = cursor.position();
    if (!block) return;
    if (block.unloaded) return viewport.reveal(cursor.target());
    if (lostItsHunk) showNotice("That hunk has changed, so the cursor is now on its whole block");
    if (!lostItsHunk && viewport.list.current?.shows(block)) act(block);
    else cursor.goToBlock(block);
  };

  /**
   * Acts on the selected lines, or with no selection on the block. If the selected lines have changed, it does
   * neither.
   */
  const onLinesOrBlock = (onLines: () => void, act: (block: Block) => void) => () => {
    if (picked && viewport.list.current?.showsAnyOf(picked.extent)) onLines();
    else if (picked) viewport.reveal({ find: () => picked.extent, align: "start" });
    else if (!selection.isStale) onBlock(act)();
    else {
      selection.clear();
      showNotice("The selected lines have changed, so they are no longer selected");
    }
  };

  const deciding = (decision: "accepted" | "rejected") =>
    onLinesOrBlock(
      () => actions.decideLines(decision),
      ({ lead }) => {
        if (lead) return void cursor.advance(actions.decideGroup(lead.group, decision));
        const { hunks } = cursor.position();
        if (!hunks.some((hunk) => hunk.decidable))
          showNotice("That is not one of the task's hunks, so nothing was decided");
        actions.decide(restOf(hunks), decision);
        cursor.advance(idsOf(hunks));
      },
    );

  const moving = (move: () => void) => () => {
    selection.clear();
    move();
  };

  function askWhy({ path, lead, changes }: Block) {
    if (!lead) return reasons.askWhy(path, restOf(cursor.position().hunks), { movesOn: true });
    const hunks = restOfGroup(lead.group, review.diff.files);
    const subject = `a group of ${plural(hunks.length, "hunk")}`;
    reasons.ask(path, changes[0].hunk, {
      subject,
      decisions: [{ decision: "rejected", hunks }],
      movesOn: true,
    });
  }

  function reset({ lead }: Block) {
    if (lead) actions.decideGroup(lead.group, "pending");
    else actions.decide(cursor.position().hunks.filter(isRead), "pending");
  }

  function toggleMembers({ path, lead }: Block) {
    if (lead) aids.toggleGroup(lead.group);
    else views.set(path, { showGrouped: !views.byPath.get(path)?.showGrouped });
  }

  function edit(block: Block) {
    if (block.lead && !block.changes.some(hasLines))
      showNotice("Show the group's members with Shift+G, and edit one");
    else actions.edit(block, cursor.position().hunks);
  }

  function showEvidence({ lead }: Block) {
    openHunkEvidence(task, lead?.group.hunkIds ?? idsOf(cursor.position().hunks));
  }

  function toggleOrder() {
    const on = !aids.readingOrder.on || aids.holdsBack;
    aids.readingOrder.set(on);
    showNotice(on ? "Files are in reading order" : "Files are in path order");
  }

  function acceptFile({ path }: Block) {
    const hunks = review.files.find((file) => file.path === path)?.hunks ?? [];
    actions.decide(hunks.filter(needsDecision), "accepted");
    cursor.advance(idsOf(hunks));
  }

  function foldOrOpen({ path, folded }: Block) {
    views.set(path, { open: folded ?? false });
    if (folded) viewport.reveal(cursor.target());
  }

  function nextUndecided() {
    const { block } = cursor.position();
    const found =
      cursor.advance(block?.lead?.group.hunkIds ?? idsOf(block?.hunks ?? [])) || cursor.advance([]);
    if (found) return;
    const elsewhere = review.whole.counts.unread;
    if (elsewhere === 0) showNotice("Every hunk is decided");
    else
      showWarning(`This view leaves out ${plural(elsewhere, "undecided hunk")}`, {
        label: "Show all",
        run: showAll,
      });
  }

  function showAll() {
    review.filter.set("");
    review.setScope({});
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
    w: canDecide && onLinesOrBlock(actions.askWhyOfLines, askWhy),
    "Shift+W": onBlock((block) => makeRule(review, block)),
    x: canDecide && onBlock(reset),
    i: canDecide && onBlock(edit),
    d: onBlock((block) => lookUpIn(review, block)),
    t: Boolean(task.evidence) && onBlock(showEvidence),
    "Shift+T": Boolean(task.evidence) && moving(review.filter.toggleGaps),
    "Shift+G": onBlock(toggleMembers),
    "Shift+O": toggleOrder,
    "Shift+F": canDecide && onBlock(acceptFile),
    u: canDecide && (() => review.history("undo")),
    "Shift+U": canDecide && (() => review.history("redo")),
    c:
      task.status !== "deleted" &&
      onLinesOrBlock(
        () => picked && actions.commentOn(picked.path, picked.lines),
        (block) => actions.commentOnBlock(block, cursor.position().hunks),
      ),

    "Shift+ArrowDown": () => selection.step(1, true, cursor.position()),
    "Shift+ArrowUp": () => selection.step(-1, true, cursor.position()),
    ArrowDown: picked !== null && (() => selection.step(1, false, cursor.position())),
    ArrowUp: picked !== null && (() => selection.step(-1, false, cursor.position())),
    Escape: () => (picked || selection.isStale ? selection.clear() : review.filter.set("")),

    e: onBlock((block) => views.expandAround(block, CONTEXT_STEP)),
    z: onBlock(foldOrOpen),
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
