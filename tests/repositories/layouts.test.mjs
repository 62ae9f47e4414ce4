// Where the git directory is not a `.git` folder in the checkout, and git-crypt, which keeps its keys in it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync } from "node:fs";
import { test } from "node:test";
import { executable, lay, stored } from "./disk.mjs";
import { approved, begin, finish, repository, status, TWO_EDITS, vacant, world } from "./support.mjs";

const BASE = { ...TWO_EDITS.base, "muster.toml": "checks.git = 'git status --short'\n" };

function separate(name = "store") {
  const parent = vacant();
  mkdirSync(parent.path);
  return repository(BASE, { init: ["--separate-git-dir", parent.at(name).path] });
}

function submodule() {
  const outer = repository({ "outer.txt": "" });
  outer.git("submodule", "--quiet", "add", repository(BASE).path, "inner");
  return outer.at("inner");
}

function linked(main, ...options) {
  const folder = vacant();
  main.git("worktree", "add", "--quiet", folder.path, ...options);
  return folder;
}

function linkedToBare() {
  const bare = vacant();
  world.git("clone", "--quiet", "--bare", repository(BASE).path, bare.path);
  return linked(bare, "main");
}

/** With a check and hooks that each need a working git. */
async function trust(project) {
  const hooks = project.at(project.git("rev-parse", "--path-format=absolute", "--git-path", "hooks"));
  lay(hooks, {
    "pre-commit": executable("#!/bin/sh\ntouch ./*; git diff --quiet && git diff --cached --stat\n"),
    "post-merge": executable(`#!/bin/sh\npwd > '${hooks.path}/merged-in'\n`),
  });
  await project.muster("project", "add", "--trust");
  return { mergedIn: () => hooks.read("merged-in").trim() };
}

const LAYOUTS = {
  "a separate git directory": separate,
  "a separate git directory named .git": () => separate(".git"),
  "a submodule": submodule,
  "a linked worktree of a bare repository": linkedToBare,
};

for (const [layout, make] of Object.entries(LAYOUTS)) {
  test(`a task is checked and merged into the checkout's own files with ${layout}`, async () => {
    const project = make();
    const { mergedIn } = await trust(project);
    await finish(await begin(project, TWO_EDITS.work), TWO_EDITS);
    assert.equal(mergedIn(), project.path);

    const { id } = await approved(project, { "a.txt": "the task's\n" });
    project.write({ "a.txt": null });
    assert.equal((await project.refusal("merge", id)).code, "checkout_in_the_way");
  });
}

test("from a linked worktree, a merge finds the main checkout of a submodule", async () => {
  const main = submodule();
  const project = linked(main, "-b", "side");
  await trust(project);
  await project.muster("merge", (await approved(project, { "b.txt": "b\n" })).id);
  assert.deepEqual([main.read("b.txt"), status(main)], ["b\n", ""]);
});

test("a main checkout that git has no record of stops the merge, until the hint is followed", async () => {
  const main = separate();
  const project = linked(main, "-b", "side");
  await trust(project);
  const { id } = await approved(project, { "b.txt": "b\n" });
  assert.match((await project.refusal("merge", id)).hint, /core\.worktree/);
  main.git("config", "core.worktree", main.path);
  await project.muster("merge", id);
  assert.deepEqual([main.read("b.txt"), status(main)], ["b\n", ""]);
});

const crypt = ({ path, env }, ...args) => execFileSync("git-crypt", args, { cwd: path, env, stdio: "pipe" });

function encrypted(project) {
  crypt(project, "init");
  project.commit("Secrets", {
    ".gitattributes": "*.secret filter=git-crypt diff=git-crypt\n",
    "a.secret": "first\n",
    "b.secret": "second\n",
    "muster.toml": "checks.plain = 'grep -q second b.secret && touch b.secret && git diff --quiet'\n",
  });
  return project;
}

for (const [layout, make] of Object.entries({
  "its usual place": () => repository(BASE),
  "a linked worktree": linkedToBare,
})) {
  test(`git-crypt's files are plain in a task and its checks, and merge encrypted, with the key in ${layout}`, async () => {
    const project = encrypted(make());
    await trust(project);
    const task = await begin(project, { "a.secret": "edited\n", "c.secret": "unwanted\n" });
    assert.equal(status(task.worktree), " M a.secret\n?? c.secret");
    const shown = (await project.hunks(task.id)).map(({ label, removed, added }) => [label, removed, added]);
    assert.deepEqual(shown, [
      ["Changed encrypted file", "first\n", "edited\n"],
      ["New encrypted file", "", "unwanted\n"],
    ]);
    await finish(task, { hunks: ["accept a.secret", "reject c.secret"], result: { "a.secret": "edited\n" } });
    assert.ok(stored(project, "a.secret").startsWith("\0GITCRYPT\0"));
  });
}

test("a task follows git-crypt's key to a moved repository, and has no copy of it after a lock", async () => {
  const project = encrypted(repository(BASE));
  const { worktree } = await begin(project, { "a.secret": "edited\n" });
  const { id } = await project.muster("project", "add");
  const moved = vacant();
  renameSync(project.path, moved.path);
  await world.api("POST", `/api/projects/${id}/relocate`, { path: moved.path });
  assert.equal(status(worktree), " M a.secret");

  const key = worktree.at(worktree.git("rev-parse", "--absolute-git-dir")).at("git-crypt/keys/default");
  assert.ok(key.exists());
  crypt(moved, "lock");
  assert.ok(!key.exists());
});
