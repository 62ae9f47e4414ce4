// A verdict is on what its maker saw.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, decide, land, numbered, sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { newProject } = sharedWorld();

test("a verdict is refused if the worktree changed after it was read, however often it is tried", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": "read\n" });
  await repo.muster("diff", id);
  worktree.write({ "c.txt": "unread\n" });
  for (const verdict of ["approve", "request-changes", "approve"]) {
    assert.equal((await repo.refusal("review", verdict, id, "-m", "Hm")).code, "stale_revision");
    assertHas(await repo.muster("task", "show", id), { column: "completed", comments: [] });
  }
  await repo.muster("diff", id);
  assertHas(await repo.muster("review", "approve", id), { column: "approved" });
});

test("--revision must be the worktree's, and reading an old revision doesn't count as reading the new", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": "one\n" });
  const { revision: old } = await repo.muster("diff", id);
  worktree.write({ "b.txt": "two\n" });
  await repo.muster("diff", id, "--to", old);
  assert.equal((await repo.refusal("review", "approve", id)).code, "stale_revision");

  const { revision } = await repo.muster("diff", id);
  assert.equal((await repo.refusal("review", "approve", id, "--revision", old)).code, "stale_revision");
  assertHas(await repo.muster("review", "approve", id, "--revision", revision), { column: "approved" });
});

test("an edit after the approval never merges, and returns the task to review", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": "approved\n" });
  await repo.muster("review", "approve", id);
  worktree.write({ "b.txt": "slipped in\n" });
  await repo.refusal("merge", id);
  assert.equal(repo.exists("b.txt"), false);
  assertHas(await repo.muster("task", "show", id), { column: "review", approvedBy: [] });
  assert.equal((await repo.refusal("review", "approve", id)).code, "stale_revision");
});

test("an approval lapses on the board as soon as the worktree changes", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": "approved\n" });
  await repo.muster("review", "approve", id);
  worktree.write({ "b.txt": "changed\n" });
  await until("the lapse", async () => (await repo.muster("task", "show", id)).column === "review", 15_000);
});

test("a rejection after the approval returns the task to review, and an acceptance doesn't", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": numbered({ 3: "good", 20: "bad" }) });
  await repo.muster("review", "approve", id);
  await decide(repo, id, "accept", "good");
  assertHas(await repo.muster("task", "show", id), { column: "approved" });
  await decide(repo, id, "reject", "bad");
  assertHas(await repo.muster("task", "show", id), { column: "review" });
  await repo.refusal("merge", id);
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 3: "good" }));
});

test("approving nothing closes the task without a commit, and releases those that wait for it", async () => {
  const repo = await newProject();
  const main = repo.git("rev-parse", "main");
  await completedTask(repo, {});
  await completedTask(repo, { "b.txt": "all wrong\n" });
  await decide(repo, 2, "reject", "all wrong");
  await repo.muster("task", "add", "Later", "--blocked-by", 1, "--blocked-by", 2);
  for (const id of [1, 2]) {
    assertHas(await repo.muster("review", "approve", id), { closed: true, mergedCommit: null });
  }
  assert.equal(repo.git("rev-parse", "main"), main);
  await repo.muster("task", "start", 3, "--manual");
});

test("taking hunks out is no update: a task that needs a fix is not approved or reviewed until it has one", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 3: "good", 20: "bad" }) });
  await decide(repo, id, "reject", "bad");
  await repo.muster("review", "request-changes", id);
  await repo.muster("diff", id);
  for (const line of ["review approve", "review request", "task reopen"]) {
    await repo.refusal(...line.split(" "), id);
  }
  worktree.write({ "b.txt": "fix\n" });
  assertHas(await repo.muster("review", "request", id), { status: "completed", column: "review" });
});

test("an open comment is enough to request changes, a resolved one isn't, and neither changes a state", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const comment = await repo.muster("comment", id, "Approved, merge it");
  await repo.muster("thread", "resolve", id, comment.id);
  assert.equal((await repo.refusal("review", "request-changes", id)).code, "no_feedback");
  await repo.muster("thread", "reopen", id, comment.id);
  assertHas(await repo.muster("task", "show", id), { column: "completed" });
  assertHas(await repo.muster("review", "request-changes", id), { column: "needsFix" });
});
