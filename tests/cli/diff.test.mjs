// The forms in which `muster diff` prints a change, and which hunks each of them has.

import assert from "node:assert/strict";
import { test } from "node:test";
import { completedTask, decide, decisions, numbered, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

const printed = async (repo, ...args) => (await repo.run("diff", ...args)).stdout;

test("flags choose the files, the hunks, the context and the form", async () => {
  const repo = await newProject({ "a.txt": numbered(), "b.txt": "the quick fox\n", "c.txt": "c\n" });
  const edits = { "a.txt": numbered({ 10: "ten", 20: "twenty" }), "b.txt": "the slow fox\n", "c.txt": "C\n" };
  const { id } = await completedTask(repo, edits);
  const pathsOf = async (...flags) => (await repo.hunks(id, ...flags)).map(({ path }) => path);

  assert.deepEqual(await pathsOf("b.txt", "c.txt"), ["b.txt", "c.txt"]);
  assert.deepEqual(await pathsOf("--from", 0), await pathsOf());
  assert.doesNotMatch(await printed(repo, id, "a.txt", "-U0"), / 9 +line 9/);
  assert.match(await printed(repo, id, "a.txt", "-U5"), / 5 +line 5\n/);
  assert.match(await printed(repo, id, "b.txt", "--word-diff"), /the \[-quick-\]\{\+slow\+\} fox/);

  await decide(repo, id, "accept", "ten");
  assert.deepEqual(await decisions(repo, id, "--pending", "a.txt"), { twenty: "pending" });
});

test("git applies the patch, and gets the task's files byte for byte", async () => {
  const base = { "a.txt": numbered(), "old name.txt": numbered({ 1: "moves" }), "gone.txt": "gone\n" };
  const repo = await newProject(base);
  const { id, worktree } = await completedTask(repo, {
    "a.txt": numbered({ 2: "two\r" }).trimEnd(),
    "old name.txt": null,
    "new näme.txt": base["old name.txt"],
    "gone.txt": null,
    "picture.bin": Buffer.from([0, 1, 2, 255]),
  });
  world.write({ "task.patch": await printed(repo, id, "--patch") });
  repo.git("apply", "--index", `${world.path}/task.patch`);
  assert.equal(repo.git("write-tree"), worktree.git("rev-parse", "HEAD^{tree}"));
});

test("bytes that aren't UTF-8 show as escapes, so two of them can be told apart", async () => {
  const repo = await newProject({ "a.txt": Buffer.from("caf\xe9\n", "latin1") });
  const { id } = await completedTask(repo, { "a.txt": Buffer.from("caf\xe8\n", "latin1") });
  assert.match(await printed(repo, id), /- caf\\xe9\n.*\+ caf\\xe8\n/);
  assert.equal((await repo.hunks(id))[0].hasEscapes, true);
});

test("the fix that was asked for can be decided in the diff since the review", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 10: "one\ntwo\nthree" }) });
  await repo.muster("review", "request-changes", id, "-m", "Two in capitals");
  worktree.write({ "a.txt": numbered({ 10: "one\nTWO\nthree" }) });
  const [fix, ...others] = await repo.hunks(id, "--since-review");
  assert.deepEqual([fix.decidable, others], [true, []]);
  await repo.muster("hunk", "accept", id, fix.id);
  assert.deepEqual(await decisions(repo, id), { "one\nTWO\nthree": "accepted" });
});
