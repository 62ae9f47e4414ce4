// The person's own way into a task's files.

import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { test } from "node:test";
import { assertHas, numbered, sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject } = sharedWorld();

// Stands in for both programs, under a name whose way of taking a line Muster knows.
const recorder = world.at("my tools/code").path;
world.write({ [recorder]: '#!/bin/sh\nprintf "%s\\n" "$PWD" "$@" > ~/opening && mv ~/opening ~/opened\n' });
chmodSync(recorder, 0o755);
Object.assign(world.env, {
  MUSTER_EDITOR: `'${recorder}' --editor`,
  MUSTER_TERMINAL: `'${recorder}' --terminal`,
});

/** The folder and arguments that `task open` started its program with. */
async function opened(repo, ...args) {
  await repo.muster("task", "open", ...args);
  await until("the program to start", () => world.exists("home/opened"));
  const record = world.read("home/opened");
  world.write({ "home/opened": null });
  return record.trimEnd().split("\n");
}

test("task open starts the editor on the worktree or a line, and the terminal in the worktree", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const root = worktree.path;
  const name = "-it's $(a) file.txt";
  worktree.write({ [name]: "text\n" });
  assert.deepEqual(await opened(repo, id), [root, "--editor", root]);
  assert.deepEqual(await opened(repo, id, "a.txt", "--line", 7), [
    root,
    "--editor",
    "--goto",
    `${root}/a.txt:7`,
  ]);
  assert.deepEqual(await opened(repo, id, "--", name), [root, "--editor", `${root}/${name}`]);
  assert.deepEqual(await opened(repo, id, "--terminal"), [root, "--terminal"]);
  for (const outside of ["missing.txt", repo.at("a.txt").path]) {
    assert.equal((await repo.refusal("task", "open", id, outside)).code, "unknown_file");
  }
});

test("the card follows the worktree with nobody asking for the diff, in new folders and after a restart", async () => {
  const repo = await newProject({ "a.txt": numbered(), ".gitignore": "build/\n" });
  const { worktree } = await repo.manualTask();
  const counts = async () => (await repo.muster("task", "list")).tasks[0].counts;
  const adds = (lines) =>
    until(`${lines} added lines`, async () => (await counts()).additions === lines, 15_000);

  worktree.write({ "a.txt": numbered({ 3: "three" }), "build/out.txt": "ignored\n" });
  await adds(1);
  worktree.write({ "new/deep/b.txt": "b\n" });
  await adds(2);
  worktree.write({ "new/deep/b.txt": "b\nc\n" });
  await adds(3);
  await world.muster("stop");
  worktree.write({ "while-stopped.txt": "d\n" });
  await adds(4);
  worktree.write({ new: null });
  await adds(2);
  assertHas(await counts(), { files: 2, deletions: 1, pending: 2 });
});

test("a revision is taken only for a change, and leaves the worktree's index alone", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  worktree.write({ "staged.txt": "s\n", "untracked.txt": "u\n", "a.txt": numbered({ 3: "three" }) });
  worktree.git("add", "staged.txt");
  const status = worktree.git("status", "--porcelain");
  const { revision, tree } = await repo.muster("diff", id);
  assert.equal(worktree.git("status", "--porcelain"), status);
  assertHas(await repo.muster("task", "complete", id), { revision });
  assertHas((await repo.muster("revision", "list", id)).revisions.at(-1), {
    number: revision,
    tree,
    author: "user",
  });
});
