import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { executable, filesIn, lay, link } from "./disk.mjs";
import { begin, decide, finish, keptCopies, repository, status, TWO_EDITS, vacant } from "./support.mjs";

const BASE = { ...TWO_EDITS.base, ".gitignore": "*.local\ncache/\nnode_modules/\n", "gone.txt": "to go\n" };

test("a deleted task is restored with every file, commit and decision", async () => {
  const task = await begin(repository(BASE), TWO_EDITS.work);
  const { project, id, worktree } = task;
  await decide(task, TWO_EDITS.hunks);
  const head = worktree.commit("Work", { "committed.txt": "committed\n" });
  lay(worktree, {
    "gone.txt": null,
    "run.sh": executable("#!/bin/sh\n"),
    latest: link("run.sh"),
    "data.bin": "\0\xff",
    "my.local": "ignored\n",
    "cache/deep/notes": "ignored too\n",
    "nested/file": "in another repository\n",
  });
  worktree.at("nested").git("init", "--quiet");
  const nestedHead = worktree.at("nested").commit("Nested");
  const files = filesIn(worktree);

  await project.muster("task", "delete", id);
  assert.ok(!worktree.exists());
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "--quiet", "--prune=now");

  const restored = project.at((await project.muster("task", "restore", id)).worktree);
  assert.deepEqual(filesIn(restored), files);
  assert.equal(restored.git("rev-parse", "HEAD"), head);
  assert.equal(restored.at("nested").git("rev-parse", "HEAD"), nestedHead);
  const decisions = (await project.hunks(id))
    .filter((hunk) => hunk.path === "a.txt")
    .map((hunk) => hunk.decision);
  assert.deepEqual(decisions, ["rejected", "accepted"]);
});

test("a task deleted and restored twice still merges", async () => {
  const unmerged = { "twice.local": "ignored\n" };
  const task = await begin(repository(BASE), { ...TWO_EDITS.work, ...unmerged });
  for (const action of ["delete", "restore", "delete", "restore"])
    await task.project.muster("task", action, task.id);
  await finish(task, { ...TWO_EDITS, unmerged });
});

test("a merge keeps the worktree's ignored files, but not its build output or its branch", async () => {
  const unmerged = {
    "kept.local": "ignored\n",
    "node_modules/pad/built.js": "can be made again\n",
    "node_modules/.package-lock.json": "{}",
  };
  const task = await begin(repository(BASE), { ...TWO_EDITS.work, ...unmerged });
  await finish(task, { ...TWO_EDITS, unmerged });
  assert.deepEqual([keptCopies("kept.local"), keptCopies("built.js")], [["ignored\n"], []]);
  assert.equal(task.project.git("branch", "--format=%(refname:short)"), "main");
  assert.equal(task.project.git("worktree", "list").split("\n").length, 1);
});

for (const [how, remove] of Object.entries({
  "deleted by hand": ({ worktree }) => rmSync(worktree.path, { recursive: true }),
  "removed with git, branch and all": ({ project, worktree }) => {
    const branch = worktree.git("branch", "--show-current");
    project.git("worktree", "remove", "--force", worktree.path);
    project.git("branch", "--quiet", "-D", branch);
    project.git("gc", "--quiet", "--prune=now");
  },
})) {
  test(`a worktree ${how} is rebuilt from its newest revision`, async () => {
    const task = await begin(repository(BASE), { ...TWO_EDITS.work, "new.txt": "new\n", "gone.txt": null });
    const [files, hunks] = [filesIn(task.worktree), await task.project.hunks(task.id)];
    remove(task);
    assert.deepEqual(await task.project.hunks(task.id), hunks);
    assert.deepEqual(filesIn(task.worktree), files);
    await finish(task, {
      hunks: [...TWO_EDITS.hunks, "reject gone.txt", "accept new.txt"],
      result: { ...TWO_EDITS.result, "new.txt": "new\n" },
    });
  });
}

test("edits in a worktree that git has forgotten aren't lost", async () => {
  const task = await begin(repository(BASE), { "orphan.txt": "in no revision\n" });
  lay(task.project, { ".git/worktrees": null });
  await task.project.hunks(task.id);
  assert.ok(keptCopies("orphan.txt").includes("in no revision\n"));
});

test("the user's own worktree on a disk that is away isn't pruned", async () => {
  const [project, away] = [repository(BASE), vacant()];
  project.git("worktree", "add", "--quiet", away.path);
  rmSync(away.path, { recursive: true });
  await finish(await begin(project, TWO_EDITS.work), TWO_EDITS);
  assert.ok(project.git("worktree", "list").includes(away.path));
});

test("sixteen tasks start at once, and then merge at once", async () => {
  const project = repository(BASE);
  await project.muster("project", "add");
  const tasks = await Promise.all(Array.from({ length: 16 }, () => project.manualTask()));
  assert.equal(new Set(tasks.map(({ worktree }) => worktree.git("branch", "--show-current"))).size, 16);

  const mergeOne = async ({ id, worktree }) => {
    assert.deepEqual(filesIn(worktree), BASE);
    lay(worktree, { [`kept-${id}`]: `${id}\n`, stray: "unwanted\n" });
    await project.muster("task", "complete", id);
    await decide({ project, id }, [`accept kept-${id}`, "reject stray"]);
    await project.muster("review", "approve", id);
    await project.muster("merge", id);
  };
  await Promise.all(tasks.map(mergeOne));

  const added = Object.fromEntries(tasks.map(({ id }) => [`kept-${id}`, `${id}\n`]));
  assert.deepEqual([filesIn(project), status(project)], [{ ...BASE, ...added }, ""]);
  assert.equal(project.git("rev-list", "--count", "main"), "17");
});
