import { expect, test } from "vitest";
import type { Decide, Diff } from "../../../api/types";
import { currentRound, hunksOf, lineDecision, rejectionsOf, restOf, withDecision } from "./decisions";
import { diffOf, fileOf, numbered } from "./samples";

const diff = diffOf(fileOf(numbered(20), numbered(20, { 2: "a\nb\nc\n", 10: "x\n" })));
const after = (...decisions: Decide[]) => decisions.reduce(withDecision, diff);

function first({ files }: Diff) {
  const [hunk] = hunksOf(files);
  if (!hunk) throw new Error("The diff has no hunk");
  return hunk;
}

test("a decision moves the counts once, however often it is applied", () => {
  const accept: Decide = { decision: "accepted", hunks: ["h2"] };
  expect(after(accept, accept).counts).toMatchObject({ accepted: 1, pending: 1, unread: 1 });
  expect(after(accept, { decision: "pending", hunks: ["h2"] })).toEqual(diff);
});

test("accepting a block leaves a hunk that was rejected alone", () => {
  const hunks = hunksOf(after({ decision: "rejected", hunks: ["h2"] }).files);
  expect(restOf(hunks).map((hunk) => hunk.id)).toEqual(["h10"]);
});

test("accepting some lines rejects the others", () => {
  const hunk = first(after({ decision: "accepted", hunks: ["h2"], lines: { removed: [2], added: [3] } }));
  expect(hunk).toMatchObject({ decision: "rejected", rejectedLines: { removed: [], added: [2, 4] } });
});

test("a second choice of lines adds to the first", () => {
  const line = (number: number) => ({ removed: [], added: [number] });
  const hunk = first(after(lineDecision(first(diff), "rejected", line(2))));
  expect(lineDecision(hunk, "rejected", line(4)).lines).toEqual({ removed: [], added: [2, 4] });
  expect(lineDecision(hunk, "accepted", line(2))).toEqual({ decision: "accepted", hunks: ["h2"] });
});

test("only a verdict, not a new revision, folds what was accepted while the page is open", () => {
  const round = currentRound(diff);
  const read = { ...after({ decision: "accepted", hunks: ["h2"] }), revision: 5 };
  expect(currentRound(read, round).accepted).toEqual(new Set());
  expect(currentRound({ ...read, lastReview: 4 }, round).accepted).toEqual(new Set(["h2"]));
});

test("giving a reason for a hunk that is rejected in part doesn't reject the rest of it", () => {
  const lines = { removed: [], added: [3] };
  expect(rejectionsOf(hunksOf(after({ decision: "rejected", hunks: ["h2"], lines }).files))).toEqual([
    { decision: "rejected", hunks: ["h10"] },
    { decision: "rejected", hunks: ["h2"], lines },
  ]);
});
