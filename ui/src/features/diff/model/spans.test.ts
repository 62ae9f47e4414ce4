import { expect, test } from "vitest";
import { layOutFile } from "./fileRows";
import { linesOf } from "./rows";
import { fileOf } from "./samples";
import { patternOf, rangesOf } from "./search";
import { spansOf } from "./spans";
import { endSign } from "./whitespace";
import { changedWords } from "./words";

const linesBetween = (before: string, after: string) =>
  layOutFile(fileOf(before, after), { split: false, acceptedEarlier: new Set() }).rows.flatMap(linesOf);

const marked = (before: string, after: string) =>
  linesBetween(before, after).map((line) => changedWords(line).map((range) => line.text.slice(...range)));

test("changed words are marked against the line that was edited, not the one in the same position", () => {
  expect(marked("wait(30, unit);\n", "// Why\nwait(600, unit);\n")).toEqual([["30"], [], ["600"]]);
});

test("unrelated lines have no words marked", () => {
  expect(marked("let total = 0;\n", "return cache.get(key);\n")).toEqual([[], []]);
});

test("overlapping marks cut a line without losing any of it", () => {
  const spans = spansOf("abcdef", [
    { range: [0, 4], name: "one" },
    { range: [2, 9], name: "two" },
  ]);
  expect(spans.map((span) => `${span.text}=${span.className}`)).toEqual(["ab=one", "cd=one two", "ef=two"]);
});

test("a direction control is named, not obeyed", () => {
  expect(spansOf("a\u202eb\tc\r", []).map((span) => span.sign ?? span.text)).toEqual([
    "a",
    "U+202E",
    "b\tc",
    "CR",
  ]);
});

test("a search is plain text, and minds case only with a capital", () => {
  const found = (query: string) => matched("a.b( A.B( axb(", query).length;
  expect([found("a.b("), found("A.B(")]).toEqual([2, 1]);
});

test("a line end is named only where it is news", () => {
  const signs = (before: string, after: string) => linesBetween(before, after).map(endSign);
  expect(signs("a\n", "a\r\n")).toEqual(["LF", "CRLF"]);
  expect(signs("a\r\n", "b\r\n")).toEqual([null, null]);
  expect(signs("a\r\n", "a\r\nb\n")).toEqual([null, "LF"]);
  expect(signs("a\n", "a")).toEqual([null, "No newline at end"]);
});

function matched(text: string, query: string) {
  const pattern = patternOf(query);
  return pattern ? rangesOf(text, pattern).map((range) => text.slice(...range)) : [];
}

test("a search ignores accents and case in any script, and marks the text as it is written", () => {
  expect(matched("Größe: CAFÉ, cafe\u0301", "cafe")).toEqual(["CAFÉ", "cafe\u0301"]);
  expect(matched("😀 Straße ΟΔΌΣ", "strasse οδος")).toEqual(["Straße ΟΔΌΣ"]);
  expect(matched("काल", "कल")).toEqual([]);
});
