import { expect, test } from "vitest";
import { joinOutput, lastLines } from "./output";

test("a progress line shows its latest state, and CRLF hides nothing", () => {
  expect(lastLines("one\r\n10%\r50%\r100%\r\n\nlast\r", 9).lines).toEqual(["one", "100%", "", "last"]);
  expect(lastLines("a\nb\nc\n", 2)).toEqual({ lines: ["b", "c"], hasMore: true });
});

test("output is never joined across a gap, and never grows without bound", () => {
  const known = { text: "ab", start: 0, end: 2 };
  expect(joinOutput(known, { text: "c", start: 2, end: 3 })).toEqual({ text: "abc", start: 0, end: 3 });
  expect(joinOutput(known, { text: "z", start: 9, end: 10 })).toEqual({ text: "z", start: 9, end: 10 });
  const flood = joinOutput(known, { text: "x".repeat(1 << 20), start: 2, end: 2 + (1 << 20) });
  expect([flood.start, flood.text.length]).toEqual([2, 1 << 20]);
});
