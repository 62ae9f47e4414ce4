import { expect, test } from "vitest";
import { addresseeOf, completeMention, MENTION } from "./mentions";

const members = [
  { name: "lead", role: "lead" as const },
  { name: "dev-1", role: "developer" as const },
];
const tasks = [
  { id: 1, title: "Retry uploads" },
  { id: 12, title: "Quiet mode" },
];
const completed = (text: string) => completeMention(text, members, tasks).map(({ text }) => text);

test("an address or a colour is no mention", () => {
  expect("a@b.c, #12ab, x/#3, (#4) and @dev-1.".match(MENTION)).toEqual(["#4", "@dev-1"]);
});

test("completing keeps what was typed before the mention", () => {
  expect(completed("Ask @D")).toEqual(["Ask @dev-1 "]);
  expect(completed("See #qui")).toEqual(["See #12 "]);
});

test("a whole mention is not swapped for a longer one", () => {
  expect(completed("See #1")).toEqual([]);
});

test("only a name at the start turns a goal into a message", () => {
  expect([addresseeOf(" @dev-1, hello"), addresseeOf("Give it to @dev-1")]).toEqual(["dev-1", undefined]);
});
