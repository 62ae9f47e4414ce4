// Tasks without an agent: a world to keep them in, and the steps that review and merge one.

import assert from "node:assert/strict";
import { after } from "node:test";
import { World } from "./world.mjs";

/** One world and engine for all of a file's tests. `newProject` gives each its own repository. */
export function sharedWorld(options) {
  const world = new World(options);
  after(() => world.dispose());
  let projects = 0;
  const newProject = (files = { "a.txt": numbered() }) => world.project(files, { name: `repo${++projects}` });
  return { world, newProject };
}

/** Thirty lines, "line 1" onwards. `{3: "three"}` replaces a line, and `{3: null}` removes it. */
export function numbered(edits = {}, length = 30) {
  const lines = Array.from({ length }, (_, index) =>
    index + 1 in edits ? edits[index + 1] : `line ${index + 1}`,
  );
  return lines.flatMap((line) => (line === null ? [] : `${line}\n`)).join("");
}

/** A task without an agent, completed with `files` written in its worktree. */
export async function completedTask(repo, files, title) {
  const task = await repo.manualTask(title);
  task.worktree.write(files);
  await repo.muster("task", "complete", task.id);
  return task;
}

/** Decides the one hunk whose added lines include `text`. */
export async function decide(repo, id, verb, text, ...flags) {
  const matches = (await repo.hunks(id)).filter(({ added }) => added.includes(text));
  assert.equal(matches.length, 1, `hunks that add ${text}`);
  return repo.muster("hunk", verb, id, matches[0].id, ...flags);
}

/** Each hunk's decision, under its added text. */
export async function decisions(repo, id, ...flags) {
  const hunks = await repo.hunks(id, ...flags);
  return Object.fromEntries(hunks.map(({ added, decision }) => [added.trim(), decision]));
}

/** Approves and merges, and gives the merged task. */
export async function land(repo, id) {
  await repo.muster("review", "approve", id);
  return repo.muster("merge", id);
}

/** Moves the task's uncommitted work onto the tip of main, as its owner would. */
export function rebase(worktree) {
  worktree.commit("Work so far");
  worktree.git("rebase", "--quiet", "main");
}

/** Asserts that `actual` has these fields with these values, whatever else it has. */
export function assertHas(actual, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
}
