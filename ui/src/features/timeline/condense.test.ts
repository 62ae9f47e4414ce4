import { expect, test } from "vitest";
import type { Happening } from "../../api/types";
import { condense } from "./condense";

function condensed(...happenings: Happening[]) {
  const events = happenings.map((what, seq) => ({ seq, at: seq, project: 1, task: 1, actor: "user", what }));
  return condense(events).map(({ what }) => what);
}

const revision = (revision: number): Happening => ({ kind: "revisionTaken", revision });
const rejected = (files: string[], reason: string | null = null, hunks = 1): Happening => ({
  kind: "decided",
  decision: "rejected",
  hunks,
  files,
  reason,
});

test("an edit made after the task was completed stays in sight", () => {
  const completed: Happening = { kind: "completed", revision: 1 };
  expect(condensed(revision(1), completed, revision(2), revision(3))).toEqual([completed, revision(3)]);
});

test("joining decisions loses no count and no reason", () => {
  expect(condensed(rejected(["a"]), rejected(["a"]), rejected(["b"]), rejected(["b"], "Why"))).toEqual([
    rejected(["a", "b"], null, 3),
    rejected(["b"], "Why"),
  ]);
});

test("a merge past its checks is never folded away", () => {
  const merged: Happening = { kind: "merged", target: "main", commit: "abc" };
  const overridden: Happening = { kind: "mergeQueued", overridden: "In a hurry" };
  expect(condensed({ kind: "mergeQueued", overridden: null }, overridden, merged)).toEqual([
    overridden,
    merged,
  ]);
});
