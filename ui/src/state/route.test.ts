// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { splitToken } from "../api/connection";
import { href } from "./route";
import {
  boardRoute,
  homeRoute,
  router,
  runRoute,
  runsRoute,
  settingsRoute,
  taskRoute,
  teamRoute,
} from "./router";

async function open(hash: string) {
  router.history.push(hash.slice(1));
  await router.load();
  const match = router.state.matches.at(-1);
  return { route: match?.routeId, values: { ...match?.params, ...match?.search } };
}

const task = { project: 2, id: 17 };

test.each([
  ["#/projects/2", href.board(2), boardRoute, { project: 2 }],
  ["#/projects/2?show=needs", href.needs(2), boardRoute, { project: 2, show: "needs" }],
  ["#/projects/2/team", href.team(2), teamRoute, { project: 2 }],
  ["#/projects/2/team?member=zo%C3%AB", href.desk(2, "zoë"), teamRoute, { project: 2, member: "zoë" }],
  ["#/projects/2/settings", href.settings(2), settingsRoute, { project: 2 }],
  ["#/projects/2/runs", href.runs(2), runsRoute, { project: 2 }],
  ["#/projects/2/runs/17", href.run(task), runRoute, task],
  [
    "#/projects/2/runs/17?step=03-check%2Fa",
    href.step(task, "03-check/a"),
    runRoute,
    { ...task, step: "03-check/a" },
  ],
  [
    "#/projects/2/runs/17?document=design",
    href.document(task, "design"),
    runRoute,
    { ...task, document: "design" },
  ],
  ["#/projects/2/tasks/17", href.task(task), taskRoute, task],
  ["#/projects/2/tasks/17/timeline", href.task(task, "timeline"), taskRoute, { ...task, tab: "timeline" }],
  ["#/projects/2/tasks/17/log?turn=3", href.turn(task, 3), taskRoute, { ...task, tab: "log", turn: 3 }],
  [
    "#/projects/2/tasks/17/log?reviewer=7",
    href.review(task, "7"),
    taskRoute,
    { ...task, tab: "log", reviewer: "7" },
  ],
])("%s is written as it always was, and leads back to its page", async (address, written, route, values) => {
  expect(written).toBe(address);
  expect(await open(address)).toEqual({ route: route.id, values });
});

test("a link takes nothing from the address that is open", async () => {
  await open("#/projects/1/tasks/5/log?turn=3");
  expect(href.task(task)).toBe("#/projects/2/tasks/17");
});

test("a slash at the end changes nothing", async () => {
  expect(await open("#/projects/2/tasks/17/")).toEqual({ route: taskRoute.id, values: task });
});

test.each(["1.0", "true", '"a b"', "#12", "a&b=c?", " 100% "])(
  "a search for %j stays that text",
  async (q) => {
    expect((await open(href.board(2, { q }))).values).toEqual({ project: 2, q });
  },
);

test.each([
  "",
  "#/",
  "#/projects",
  "#/projects/x",
  "#/projects/1/other",
  "#/projects/1/runs/x",
  "#/projects/1/tasks/2/other",
])("the unknown address %j leads home", async (hash) => {
  expect((await open(hash)).route).toBe(homeRoute.id);
});

test.each([
  ["#token=T", "#/"],
  ["#/projects/1?token=T", "#/projects/1"],
  ["#/projects/1/tasks/2/log?turn=3&token=T", "#/projects/1/tasks/2/log?turn=3"],
])("the token leaves %s and the rest stays", (hash, rest) => {
  expect(splitToken(hash)).toEqual({ token: "T", rest });
});
