import { expect, test } from "vitest";
import { byteSize, plural } from "./format";

test("only one of something is singular", () => {
  expect([0, 1, 2, 1000].map((count) => plural(count, "hunk"))).toEqual([
    "0 hunks",
    "1 hunk",
    "2 hunks",
    "1000 hunks",
  ]);
});

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1000, "1 kB"],
  [1536, "1.54 kB"],
  [230_400_000, "230 MB"],
  [2e15, "2000 TB"],
])("%i bytes are %s", (bytes, shown) => {
  expect(byteSize(bytes)).toBe(shown);
});
