// What these tests share: one engine for a file, and the trip from a diff to a merge.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { after } from "node:test";
import { World } from "../support/world.mjs";
import { changed, filesIn, lay } from "./disk.mjs";

export const world = new World();
after(() => world.dispose());

let folders = 0;

/** Runs a git command that must stop at a conflict. */
export function gitToConflict(folder, ...args) {
  assert.throws(
    () => folder.git(...args),
    ({ stdout }) => /^CONFLICT /m.test(stdout),
  );
}

/** A path in the world that nothing is at yet. */
export const vacant = () => world.at(`folder-${++folders}`);

/** A repository with one commit of `files` on `main`. `config` is set before that commit. */
export function repository(files, { init = [], config = {} } = {}) {
  const folder = vacant();
  mkdirSync(folder.path);
  folder.git("init", "--quiet", ...init);
  for (const [key, value] of Object.entries(config)) folder.git("config", key, value);
  lay(folder, files);
  folder.commit("Initial commit");
  return folder;
}

/** Over the file protocol, because a plain path makes git ignore `--depth` and `--filter`. */
export function clone(source, ...options) {
  const folder = vacant();
  world.git("clone", "--quiet", ...options, `file://${source.path}`, folder.path);
  return folder;
}

/** The simplest change with a choice in it: of its two hunks, the first is rejected. */
export const TWO_EDITS = {
  base: { "a.txt": "one\ntwo\nthree\n" },
  work: { "a.txt": "ONE\ntwo\nTHREE\n" },
  hunks: ["reject a.txt:1", "accept a.txt:3"],
  result: { "a.txt": "one\ntwo\nTHREE\n" },
};

/** Starts a task with no agent, and lays `work` in its worktree. */
export async function begin(project, work = {}) {
  await project.muster("project", "add");
  const task = await project.manualTask();
  lay(task.worktree, work);
  return { project, ...task };
}

/** A task whose `work` is approved whole. */
export async function approved(project, work) {
  const task = await begin(project, work);
  await project.muster("task", "complete", task.id);
  await project.muster("review", "approve", task.id);
  return task;
}

/**
 * Checks that the diff has exactly `hunks`, and decides them. Each reads "accept PATH" or "reject PATH",
 * with ":LINE", the hunk's start in the base, unless it is a whole-file hunk.
 */
export async function decide({ project, id }, hunks) {
  const shown = await project.hunks(id);
  assert.deepEqual(
    shown.map(({ kind, path, oldStart }) => (kind === "file" ? path : `${path}:${oldStart}`)),
    hunks.map((hunk) => hunk.replace(/^(accept|reject) /, "")),
  );
  for (const decision of ["accept", "reject"]) {
    const ids = shown.filter((_, index) => hunks[index].startsWith(decision)).map((hunk) => hunk.id);
    if (ids.length > 0) await project.muster("hunk", decision, id, ...ids);
  }
  return shown;
}

/**
 * Takes a task through both verdicts, with an undo between them, and merges it. `result` is what must then
 * differ from the user's files, and every other byte must be as it was. `unmerged` are the worktree's files
 * that are no part of the task. Gives the hunks that were shown.
 */
export async function finish(task, { hunks, result, unmerged = {} }) {
  const { project, id, worktree } = task;
  const expected = changed(filesIn(project), result);
  const work = filesIn(worktree);
  const tip = project.git("rev-parse", "main");

  await project.muster("task", "complete", id);
  const shown = await decide(task, hunks);
  assert.deepEqual(filesIn(worktree), work, "deciding changed the worktree");

  await project.muster("review", "request-changes", id, "-m", "Less, please");
  assert.deepEqual(filesIn(worktree), changed(expected, unmerged), "after requesting changes");
  const undecided = (await project.hunks(id)).filter((hunk) => hunk.decision !== "accepted");
  assert.deepEqual(undecided, [], "only accepted hunks may remain");

  await project.muster("undo", id);
  assert.deepEqual(filesIn(worktree), work, "after the undo");

  await project.muster("review", "approve", id);
  assert.deepEqual(filesIn(worktree), changed(expected, unmerged), "after approving");

  const { mergedCommit } = await project.muster("merge", id);
  assert.deepEqual(filesIn(project), expected, "after the merge");
  assert.equal(project.git("rev-parse", "main", "main^@"), `${mergedCommit}\n${tip}`);
  assert.equal(status(project), "", "the merged commit and the checkout disagree");
  assert.ok(!worktree.exists());
  return shown;
}

/** The whole trip. Without a `project`, one is made of `base` and the options of `repository`. */
export async function review({ base, project, work, hunks, result, ...options }) {
  const task = await begin(project ?? repository(base, options), work);
  return { ...task, shown: await finish(task, { hunks, result }) };
}

export function status(folder, ...options) {
  return folder.git("status", "--porcelain", "--untracked-files=all", ...options);
}

/** A diff's warnings, each as "KIND PATH". */
export async function warnings({ project, id }) {
  const diff = await project.muster("diff", id);
  return diff.warnings.map(({ kind, path }) => `${kind} ${path}`);
}

/** The contents of every file in the data folder that is named `name`, such as one in the trash. */
export function keptCopies(name) {
  const files = Object.entries(filesIn(world.at(world.musterHome)));
  return files.filter(([path]) => path.endsWith(`/${name}`)).map(([, content]) => content);
}
