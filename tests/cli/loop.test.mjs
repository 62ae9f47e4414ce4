// A task's life with no agent.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertHas,
  completedTask,
  decide,
  decisions,
  land,
  numbered,
  sharedWorld,
} from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

test("what merges is the work without the rejected hunk, as one commit by the user", async () => {
  const repo = await newProject();
  const before = repo.git("rev-parse", "main");
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 3: "good", 20: "bad" }) });
  await repo.muster("review", "request", id);
  await decide(repo, id, "accept", "good");
  await decide(repo, id, "reject", "bad", "-m", "Leave this line");
  assert.match(worktree.read("a.txt"), /bad/, "deciding only records");

  assertHas(await repo.muster("review", "request-changes", id), { column: "needsFix" });
  assert.equal(worktree.read("a.txt"), numbered({ 3: "good" }));
  worktree.write({ "b.txt": "better\n" });
  assertHas(await repo.muster("task", "complete", id), { column: "review" });
  assert.deepEqual(await decisions(repo, id), { good: "accepted", better: "pending" });

  await repo.muster("review", "approve", id);
  await repo.muster("merge", id, "-m", "Improve line 3");
  assert.equal(repo.read("a.txt"), numbered({ 3: "good" }));
  assert.equal(repo.read("b.txt"), "better\n");
  assert.equal(repo.git("log", "-1", "--format=%P %an %B"), `${before} Test User Improve line 3\n`);
  assert.equal(repo.git("status", "--porcelain"), "");
  assert.equal(worktree.exists(), false);
  assert.deepEqual(Object.keys(await decisions(repo, id)), ["good", "better"], "its revisions stay");

  const { events } = await repo.muster("task", "timeline", id);
  assert.ok(events.every(({ actor, at }) => actor && at > 0));
  const { stdout } = await repo.run("task", "timeline", id);
  assert.match(
    stdout,
    /added.*started.*completed.*rejected.*Leave this line.*requested changes.*1 hunk unread.*merged/s,
  );
});

test("a merged task is final", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const [hunk] = await repo.hunks(id);
  const { mergedCommit } = await land(repo, id);
  for (const line of [
    "merge 1",
    "undo 1",
    "task reopen 1",
    "task close 1",
    "task start 1 --manual",
    "review request-changes 1 -m No",
    "revision restore 1 1",
    `hunk reject 1 ${hunk.id}`,
  ]) {
    await repo.refusal(...line.split(" "));
  }
  assert.equal(repo.git("rev-parse", "main"), mergedCommit);
});

test("a blocked task starts only once its blockers are merged or closed, and then has their work", async () => {
  const repo = await newProject();
  await completedTask(repo, { "b.txt": "b\n" });
  await repo.muster("task", "add", "Not needed");
  const blocked = await repo.muster("task", "add", "Later", "--blocked-by", 1, "--blocked-by", "#2");
  assert.deepEqual(blocked.blockedBy, [1, 2]);
  const refusal = async () => (await repo.refusal("task", "start", 3, "--manual")).message;

  await repo.muster("review", "approve", 1);
  assert.match(await refusal(), /#1.*#2/);
  await repo.muster("merge", 1);
  assert.doesNotMatch(await refusal(), /#1/);
  assert.equal((await repo.refusal("task", "delete", 2)).code, "blocks_others");
  await repo.muster("task", "close", 2);
  const { worktree } = await repo.muster("task", "start", 3, "--manual");
  assert.equal(repo.at(worktree).read("b.txt"), "b\n");
});

test("tasks can't wait for each other in a circle", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "One");
  await repo.muster("task", "add", "Two", "--blocked-by", 1);
  await repo.muster("task", "add", "Three", "--blocked-by", 2);
  await repo.refusal("task", "edit", 1, "--blocked-by", 1);
  assert.match((await repo.refusal("task", "edit", 1, "--blocked-by", 3)).message, /#1 → #3 → #2 → #1/);
  assertHas(await repo.muster("task", "edit", 2, "--unblock", "--title", "Free"), {
    blockedBy: [],
    title: "Free",
  });
  assertHas(await repo.muster("task", "edit", 1, "--blocked-by", 3), { blockedBy: [3] });
});

test("each project numbers its own tasks, and is found from a subfolder or a task's worktree", async () => {
  const [first, second] = [await newProject({ "src/a.txt": "a\n" }), await newProject()];
  await first.muster("task", "add", "In the first");
  const { id, worktree } = await second.manualTask("In the second");
  assert.equal(id, 1);
  const titles = async (folder) => (await folder.muster("task", "list")).tasks.map(({ title }) => title);
  assert.deepEqual(await titles(first.at("src")), ["In the first"]);
  assert.deepEqual(await titles(worktree), ["In the second"]);

  const { uuid } = await first.muster("task", "show", 1);
  assert.equal((await second.refusal("task", "show", uuid)).code, "unknown_task");
  assert.deepEqual(await world.muster("project", "add", first.at("src").path), first.project);
  assert.deepEqual(await worktree.muster("project", "add"), second.project);
});

test("the target is the configured branch, else main, else master, else the one checked out", async () => {
  for (const [target, branches, files] of [
    ["release", ["main", "release"], { "muster.toml": 'target = "release"\n' }],
    ["main", ["master", "main"]],
    ["master", ["master"]],
    ["trunk", []],
  ]) {
    const repo = world.repository(files, { name: target, init: ["--initial-branch=trunk"] });
    for (const branch of branches) repo.git("branch", branch);
    assertHas(await repo.muster("project", "add", "--trust"), { target });
  }
});

test("--target merges into that branch and no other", async () => {
  const repo = await newProject();
  repo.git("branch", "release");
  const main = repo.commit("Only on main", { "main.txt": "m\n" });
  const { id } = await repo.muster("task", "add", "Backport", "--target", "release");
  repo.at((await repo.muster("task", "start", id, "--manual")).worktree).write({ "fix.txt": "f\n" });
  await repo.muster("task", "complete", id);
  await land(repo, id);
  assert.equal(repo.git("ls-tree", "--name-only", "release"), "a.txt\nfix.txt");
  assert.equal(repo.git("rev-parse", "HEAD"), main);
});

test("--from reviews a branch or a commit, and leaves it as it is", async () => {
  const repo = await newProject();
  repo.git("switch", "--quiet", "--create", "feature");
  const first = repo.commit("One", { "a.txt": numbered({ 3: "good" }) });
  const tip = repo.commit("Two", { "a.txt": numbered({ 3: "good", 20: "bad" }) });
  repo.git("switch", "--quiet", "main");
  repo.commit("Meanwhile", { "other.txt": "o\n" });

  assertHas(await repo.muster("task", "add", "Branch", "--from", "feature"), { id: 1, column: "completed" });
  await repo.muster("task", "add", "Commit", "--from", first.slice(0, 10));
  assert.deepEqual(await decisions(repo, 1), { good: "pending", bad: "pending" });
  assert.deepEqual(await decisions(repo, 2), { good: "pending" });
  await decide(repo, 1, "reject", "bad");
  await land(repo, 1);
  assert.equal(repo.read("a.txt"), numbered({ 3: "good" }));
  assert.equal(repo.read("other.txt"), "o\n");
  assert.equal(repo.git("rev-parse", "feature"), tip);
});
