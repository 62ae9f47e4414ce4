import { expect, test } from "vitest";
import { splitLines } from "../model/lines";
import { CHUNK } from "./protocol";
import { tokenize } from "./tokenize";

async function lastLine(path: string, text: string) {
  const lines = splitLines(text);
  const tokens = await tokenize({ source: text, path, firstChunk: 0, lines });
  return tokens?.at(-1)?.map(([start, end, kind]) => `${kind} ${lines.at(-1)?.slice(start, end)}`);
}

test("a line's words get their kinds", async () => {
  expect(await lastLine("src/a.rs", 'let a = go("b", 3);\r\n')).toEqual([
    "keyword let",
    "function go",
    'string "b"',
    "constant 3",
  ]);
});

test("a comment that opens in an earlier chunk is still a comment", async () => {
  expect(await lastLine("a.go", `/*\n${"x\n".repeat(2 * CHUNK)}return 1\n`)).toEqual(["comment return 1"]);
});

test("a file of no known language stays plain", async () => {
  expect(await lastLine("notes.txt", "return 1\n")).toBeUndefined();
});
