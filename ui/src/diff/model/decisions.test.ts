import { expect, test } from "vitest";
import type { Decide, Diff } from "../../api/types";
import { currentRound, hunksOf, lineDecision, restOf, withDecision } from "./decisions";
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

test("only a verdict, not a new revision, begins a round while the page is open", () => {
  expect(currentRound({ ...diff, revision: 5 }, 3)).toBe(3);
  expect(currentRound({ ...diff, revision: 5, lastReview: 4 }, 3)).toBe(5);
});
