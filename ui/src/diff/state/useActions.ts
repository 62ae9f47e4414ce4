// What the reader can do to hunks and lines, by key or by button.

import { useState } from "react";
import { useCommand } from "../../api/queries";
import type { Decide, Decision, Diff, Hunk, Task } from "../../api/types";
import { showProblem } from "../../components/toast";
import { plural } from "../../components/wording";
import type { Block } from "../model/blocks";
import { distinct, idsOf, lineDecision, rejectionsOf, sizeOf } from "../model/decisions";
import { placeOfBlock, placeOn } from "../model/places";
import type { Line } from "../model/rows";
import type { Cursor } from "./useCursor";
import type { Diffs } from "./useDiffs";
import type { useInlineDrafts } from "./useInlineDrafts";
import type { LineSelection } from "./useSelection";
import type { Viewport } from "./useViewport";

interface Parts {
  task: Task;
  diff: Diff;
  decide: Diffs["decide"];
  cursor: Cursor;
  selection: LineSelection;
  drafts: ReturnType<typeof useInlineDrafts>;
  viewport: Viewport;
}

/** A rejection that waits for its reason. */
export interface Question {
  /** "2 hunks in a.rs". */
  subject: string;
  draftKey: string;
  decisions: Decide[];
  movesOn: boolean;
}

const NOT_DIVISIBLE = {
  code: "not_divisible",
  message: "These lines can't be decided by themselves.",
  hint: "Select changed lines of a text file, or press Esc and decide the whole hunk.",
};

export const reasonKey = (hunks: Hunk[]) => `reason:${hunks[0]?.id}`;

export function useActions({ task, diff, decide, cursor, selection, drafts, viewport }: Parts) {
  const [question, setQuestion] = useState<Question>();
  const command = useCommand(task);
  // A refusal has already become a toast.
  const send = (decisions: Decide[]) => void decide(decisions).catch(() => {});
  const { picked } = selection;
  // The hunk may move before the decision arrives, most of all while its reason is written.
  const counted = (decision: Decide): Decide => ({ ...decision, revision: diff.revision });
  const onLines = (decision: "accepted" | "rejected") =>
    picked?.parts.map(({ hunk, numbers }) => counted(lineDecision(hunk, decision, numbers))) ?? [];

  function dismissQuestion() {
    setQuestion(undefined);
    viewport.list.current?.focus();
  }

  return {
    question,
    dismissQuestion,

    decide(hunks: Hunk[], decision: Decision, extra?: Pick<Decide, "entirely">) {
      const ids = idsOf(distinct(hunks.filter((hunk) => hunk.decidable)));
      if (ids.length > 0) send([{ decision, hunks: ids, ...extra }]);
    },

    decideLines(decision: "accepted" | "rejected") {
      if (!picked?.parts.length) return showProblem(NOT_DIVISIBLE);
      send(onLines(decision));
      selection.clear();
    },

    /** Unless it is `wholly`, a hunk that is rejected in part stays so. */
    askWhy(path: string, hunks: Hunk[], { movesOn = false, wholly = false } = {}) {
      const subject = `${plural(hunks.length, "hunk")} in ${path}`;
      const decisions: Decide[] = wholly
        ? [{ decision: "rejected", hunks: idsOf(hunks) }]
        : rejectionsOf(hunks).map(counted);
      if (hunks.length > 0) setQuestion({ subject, draftKey: reasonKey(hunks), decisions, movesOn });
    },

    askWhyOfLines() {
      if (!picked?.parts.length) return showProblem(NOT_DIVISIBLE);
      const count = picked.parts.reduce((sum, { numbers }) => sum + sizeOf(numbers), 0);
      setQuestion({
        subject: `${plural(count, "line")} in ${picked.path}`,
        draftKey: reasonKey(picked.parts.map(({ hunk }) => hunk)),
        decisions: onLines("rejected"),
        movesOn: false,
      });
    },

    /** The field stays until the engine has the reason, so that a refusal doesn't lose it. */
    async answer({ decisions, movesOn }: Question, reason: string) {
      await decide(decisions.map((decision) => ({ ...decision, reason })));
      dismissQuestion();
      selection.clear();
      if (movesOn) cursor.advance(decisions.flatMap(({ hunks = [] }) => hunks));
    },

    /** With no lines, on the file. */
    commentOn(path: string, lines: Line[]) {
      drafts.open(placeOn(path, lines, diff));
      selection.clear();
    },

    commentOnBlock: (block: Block, hunks: Hunk[]) => drafts.open(placeOfBlock(block, hunks, diff)),

    openInEditor: (file: string, line?: number) => command.mutate({ action: "open", file, line }),
  };
}
