// A rejected .gitignore edit leaves files in view that the agent meant git never to see.

import assert from "node:assert/strict";
import { test } from "node:test";
import { filesIn } from "./disk.mjs";
import { begin, decide, finish, repository, TWO_EDITS, warnings } from "./support.mjs";

const SECRETS = { ".env": "KEY=made-up\n", "keys/deploy": "made-up key\n" };
const BASE = { ...TWO_EDITS.base, ".gitignore": "*.log\n" };
const WORK = { ...TWO_EDITS.work, ...SECRETS, ".gitignore": "*.log\n.env\nkeys/\n" };
const HUNKS = ["reject .gitignore:1", ...TWO_EDITS.hunks];

async function exposed() {
  const task = await begin(repository(BASE), WORK);
  await task.project.muster("task", "complete", task.id);
  await decide(task, HUNKS);
  await task.project.muster("review", "request-changes", task.id);
  return task;
}

function assertInNoCommit(project) {
  assert.doesNotMatch(project.git("log", "--all", "--patch", "--diff-merges=separate"), /made-up/);
}

test("a rejected .gitignore edit lets no secret into the merge or any revision", async () => {
  const task = await begin(repository(BASE), WORK);
  await finish(task, { hunks: HUNKS, result: TWO_EDITS.result, unmerged: SECRETS });
  assertInNoCommit(task.project);
});

test("a rejected new .gitignore in a subfolder exposes nothing either", async () => {
  const unmerged = { "app/.env": "KEY=made-up\n" };
  const task = await begin(repository(BASE), {
    "app/.gitignore": ".env\n",
    "app/main": "code\n",
    ...unmerged,
  });
  await finish(task, {
    hunks: ["reject app/.gitignore", "accept app/main"],
    result: { "app/main": "code\n" },
    unmerged,
  });
  assertInNoCommit(task.project);
});

test("an exposed file is withheld with a warning, even once the agent commits it", async () => {
  const task = await exposed();
  assert.deepEqual(await warnings(task), ["withheld .env", "withheld keys"]);
  task.worktree.commit("Add everything");
  assert.deepEqual(await warnings(task), ["withheld .env", "withheld keys"]);
  await decide(task, ["accept a.txt:3"]);
});

test("the person can let a withheld file in", async () => {
  const task = await exposed();
  await task.project.muster("task", "include", task.id, ".env");
  assert.deepEqual(await warnings(task), ["withheld keys"]);
  await decide(task, ["accept .env", "accept a.txt:3"]);
});

test("withheld files come back, still withheld, when a deleted task is restored", async () => {
  const task = await exposed();
  const files = filesIn(task.worktree);
  await task.project.muster("task", "delete", task.id);
  const { worktree } = await task.project.muster("task", "restore", task.id);
  assert.deepEqual(filesIn(task.project.at(worktree)), files);
  assert.deepEqual(await warnings(task), ["withheld .env", "withheld keys"]);
  assertInNoCommit(task.project);
});

test("new work beside a withheld file isn't withheld with it", async () => {
  const work = { "app/.gitignore": ".env\n", "app/main": "first try\n", "app/.env": "KEY=made-up\n" };
  const task = await begin(repository(BASE), work);
  await task.project.muster("task", "complete", task.id);
  await decide(task, ["reject app/.gitignore", "reject app/main"]);
  await task.project.muster("review", "request-changes", task.id);

  task.worktree.write({ "app/main": "second try\n" });
  assert.deepEqual(await warnings(task), ["withheld app/.env"]);
  await decide(task, ["accept app/main"]);
});
