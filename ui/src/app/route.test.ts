import { expect, test } from "vitest";
import { splitToken } from "../api/connection";
import { href, parseRoute } from "./route";

test("each address leads back to its page", () => {
  const task = { project: 2, id: 17 };
  expect(parseRoute(href.board(2))).toEqual({ page: "board", project: 2 });
  expect(parseRoute(href.team(2))).toEqual({ page: "team", project: 2 });
  expect(parseRoute(href.settings(2))).toEqual({ page: "settings", project: 2 });
  expect(parseRoute(href.task(task))).toEqual({ page: "task", ...task, tab: "changes" });
  expect(parseRoute(href.turn(task, 3))).toEqual({ page: "task", ...task, tab: "log", turn: 3 });
  expect(parseRoute(href.review(task, "zoë"))).toEqual({
    page: "task",
    ...task,
    tab: "log",
    reviewer: "zoë",
  });
  expect(parseRoute(href.runs(2))).toEqual({ page: "runs", project: 2 });
  expect(parseRoute(href.step(task, "03-check/a"))).toEqual({ page: "run", ...task, step: "03-check/a" });
  expect(parseRoute(href.desk(2, "zoë"))).toEqual({ page: "desk", project: 2, member: "zoë" });
});

test.each(["", "#/projects/x", "#/projects/1/tasks/2/other"])("the unknown address %j leads home", (hash) => {
  expect(parseRoute(hash)).toEqual({ page: "home" });
});

test.each([
  ["#token=T", "#/"],
  ["#/projects/1?token=T", "#/projects/1"],
  ["#/projects/1/tasks/2/log?turn=3&token=T", "#/projects/1/tasks/2/log?turn=3"],
])("the token leaves %s and the rest stays", (hash, rest) => {
  expect(splitToken(hash)).toEqual({ token: "T", rest });
});
