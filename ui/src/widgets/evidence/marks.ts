// What the evidence says of one hunk or test, in a word or two.

import type { FunctionEvidence, HunkEvidence, HunkVerdict, TestEvidence } from "../../api/types";
import { plural } from "../../lib/format";

/** Those that most need the reader's care come first. */
const KINDS = ["unpinned", "partly", "unknown", "untried", "structural", "pinned", "skipped"] as const;

export type Mark = { kind: (typeof KINDS)[number]; label: string };

const LABELS: Record<HunkVerdict, string> = {
  pinned: "Pinned",
  unpinned: "Unpinned",
  structural: "Structural",
  skipped: "Skipped",
  unknown: "Unknown",
};

export const markOfFunction = ({ verdict }: FunctionEvidence): Mark => ({
  kind: verdict,
  label: LABELS[verdict],
});

export function markOfHunk({ verdict, untried, functions }: HunkEvidence): Mark {
  if (untried) return { kind: "untried", label: "Not tried" };
  const unpinned = functions.filter((it) => it.verdict === "unpinned").length;
  if (unpinned > 0 && verdict !== "unpinned")
    return { kind: "partly", label: plural(unpinned, "unpinned function") };
  return { kind: verdict, label: LABELS[verdict] };
}

/** A test that passes on the old source is a gap only if they all do, which is what `hollow` says. */
export function markOfTest({ weakened, failsOnBase }: TestEvidence, hollow: boolean): Mark {
  if (weakened) return { kind: "unpinned", label: "Weakened" };
  if (failsOnBase === null) return { kind: "unknown", label: "Unknown" };
  if (failsOnBase) return { kind: "pinned", label: "Fails without the change" };
  return { kind: hollow ? "unpinned" : "skipped", label: "Passes without the change" };
}

export const isGap = ({ kind }: Mark) => kind === "unpinned" || kind === "partly";

/** Sorts by how much care each item needs, the most first. */
export const byCare = <Item>(items: Item[], markOf: (item: Item) => Mark) =>
  items.toSorted((one, other) => KINDS.indexOf(markOf(one).kind) - KINDS.indexOf(markOf(other).kind));

/** One mark for several hunks: that of the one which most needs care. Skipped hunks have none. */
export function markOfHunks(hunks: HunkEvidence[]): Mark | undefined {
  const marks = hunks.map(markOfHunk).filter(({ kind }) => kind !== "skipped");
  const [first] = byCare(marks, (mark) => mark);
  const alike = marks.filter(({ kind }) => kind === first?.kind).length;
  if (!first || first.kind === "partly" || alike === marks.length) return first;
  return { ...first, label: `${first.label} · ${alike} of ${marks.length}` };
}
