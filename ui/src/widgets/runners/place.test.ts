import { expect, test } from "vitest";
import { choiceOf, runnerInEffect } from "./place";

test.each([
  [undefined, undefined, ""],
  ["big", undefined, "big"],
  [undefined, {}, ""],
  ["big", { runner: "big" }, ""],
  ["pods", { runner: "big" }, "pods"],
  [undefined, { runner: "big" }, "local"],
])("a task on %s with the owner %o has the choice %j", (runner, owner, choice) => {
  expect(choiceOf(runner, owner)).toBe(choice);
  expect(runnerInEffect(choice, owner)).toBe(runner);
});
