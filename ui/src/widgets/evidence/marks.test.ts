import { expect, test } from "vitest";
import type { FunctionEvidence, HunkEvidence, HunkVerdict } from "../../api/types";
import { markOfHunks } from "./marks";

const found = { line: 1, reason: "", tests: [], experiment: null };

function hunk(verdict: HunkVerdict, more: Partial<HunkEvidence> = {}): HunkEvidence {
  return { ...found, id: "h", path: "a.js", verdict, functions: [], untried: false, ...more };
}

const emptied = (verdict: HunkVerdict): FunctionEvidence => ({ ...found, name: "f", verdict });

const check = (...hunks: HunkEvidence[]) => expect(markOfHunks(hunks)?.label);

test("skipped hunks have no mark, and don't count in their block's", () => {
  check(hunk("skipped")).toBeUndefined();
  check(hunk("skipped"), hunk("pinned")).toBe("Pinned");
});

test("a block is marked by the hunk that most needs care", () => {
  check(hunk("pinned"), hunk("unpinned"), hunk("unknown")).toBe("Unpinned · 1 of 3");
  check(hunk("pinned"), hunk("unknown", { untried: true })).toBe("Not tried · 1 of 2");
  check(hunk("pinned"), hunk("structural")).toBe("Structural · 1 of 2");
});

test("a structural hunk says how many of its functions no test misses", () => {
  const functions = [emptied("pinned"), emptied("unpinned")];
  check(hunk("unknown"), hunk("structural", { functions })).toBe("1 unpinned function");
  check(hunk("structural", { functions: [emptied("pinned")] })).toBe("Structural");
});
