// What the reader can do to hunks and lines, by key or by button.

import type { PagedDiff } from "../../../api/pagedDiff";
import { useCommand } from "../../../api/queries";
import type { Decide, Decision, Group, Hunk, Task } from "../../../api/types";
import { plural } from "../../../lib/format";
import { showProblem } from "../../../lib/toast";
import { draftPlace, editPrefix } from "../../../state/draftKeys";
import { knownDraftKeys } from "../../../state/drafts";
import type { Block } from "../model/blocks";
import { distinct, idsOf, lineDecision, sizeOf } from "../model/decisions";
import { restOfGroup } from "../model/groups";
import { placeOfBlock, placeOn } from "../model/places";
import type { Line } from "../model/rows";
import type { Diffs } from "./useDiffs";
import type { useInlineDrafts } from "./useInlineDrafts";
import type { Reasons } from "./useReasons";
import type { LineSelection } from "./useSelection";

interface Parts {
  task: Task;
  diff: PagedDiff;
  decide: Diffs["decide"];
  reasons: Reasons;
  selection: LineSelection;
  drafts: ReturnType<typeof useInlineDrafts>;
}

const NOT_DIVISIBLE = {
  code: "not_divisible",
  message: "These lines can't be decided by themselves.",
  hint: "Select changed lines of a text file, or press Esc and decide the whole hunk.",
};

const NOT_EDITABLE = {
  code: "not_divisible",
  message: "This has no lines to edit here.",
  hint: "Press O to open the worktree in your editor.",
};

export function useActions({ task, diff, decide, reasons, selection, drafts }: Parts) {
  const command = useCommand(task);
  // A refusal has already become a toast.
  const send = (decisions: Decide[]) => void decide(decisions).catch(() => {});
  const { picked } = selection;
  // Names the revision that the line numbers are from, because the hunk may move before the decision arrives.
  const withRevision = (decision: Decide): Decide => ({ ...decision, revision: diff.revision });
  const onLines = (decision: "accepted" | "rejected") =>
    picked?.parts.map(({ hunk, numbers }) => withRevision(lineDecision(hunk, decision, numbers))) ?? [];

  return {
    decide(hunks: Hunk[], decision: Decision, extra?: Pick<Decide, "entirely">) {
      const ids = idsOf(distinct(hunks.filter((hunk) => hunk.decidable)));
      if (ids.length > 0) send([{ decision, hunks: ids, ...extra }]);
    },

    /** Members that are decided already keep their decisions, unless all are. Returns all the members. */
    decideGroup(group: Group, decision: Decision) {
      const hunks = decision === "pending" ? group.hunkIds : restOfGroup(group, diff.files);
      send([{ decision, hunks }]);
      return group.hunkIds;
    },

    /** Opens the new lines of the first of `hunks` that has any. */
    edit(block: Block, hunks: Hunk[]) {
      const editable = hunks.filter((hunk) => hunk.divisible);
      const hunk = editable.find(({ added }) => added !== "") ?? editable[0];
      if (!hunk) return showProblem(NOT_EDITABLE);
      const begun = knownDraftKeys(task).find((key) => key.startsWith(editPrefix(hunk.id)));
      drafts.open(draftPlace(begun ?? "") ?? { ...placeOfBlock(block, [hunk], diff), editOf: hunk.id });
    },

    decideLines(decision: "accepted" | "rejected") {
      if (!picked?.parts.length) return showProblem(NOT_DIVISIBLE);
      send(onLines(decision));
      selection.clear();
    },

    askWhyOfLines() {
      const [first] = picked?.parts ?? [];
      if (!picked || !first) return showProblem(NOT_DIVISIBLE);
      const count = picked.parts.reduce((sum, { numbers }) => sum + sizeOf(numbers), 0);
      const subject = `${plural(count, "line")} in ${picked.path}`;
      reasons.ask(picked.path, first.hunk, { subject, decisions: onLines("rejected"), movesOn: false });
    },

    /** Opens a comment field on the lines, or with no lines on the file. */
    commentOn(path: string, lines: Line[]) {
      drafts.open(placeOn(path, lines, diff));
      selection.clear();
    },

    commentOnBlock: (block: Block, hunks: Hunk[]) => drafts.open(placeOfBlock(block, hunks, diff)),

    openInEditor: (file: string, line?: number) => command.mutate({ action: "open", file, line }),
  };
}
