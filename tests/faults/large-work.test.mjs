// The limits on a diff and on a workflow's report.

import assert from "node:assert/strict";
import { linkSync, mkdirSync, renameSync, statSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { interceptGit, KILL_ENGINE } from "../support/intercept.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, land } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { finding } from "../support/workflow-sample.mjs";
import { workflowWorld } from "../support/workflows.mjs";
import { assertExplained } from "./support.mjs";

const MOST_TEXT = 32 << 20;
const MOST_FILES = 50_000;

const { world, newBench } = workflowWorld();
const before = interceptGit(world);

/** The folder is filled outside the worktree, so that the engine doesn't read it over and over meanwhile. */
function addEmptyFiles(worktree, folder, count) {
  const outside = `${worktree.path}-${folder}`;
  mkdirSync(outside);
  world.write({ [`${outside}/0`]: "" });
  for (let file = 1; file < count; file++) linkSync(`${outside}/0`, `${outside}/${file}`);
  renameSync(outside, `${worktree.path}/${folder}`);
}

/** The file has no blocks, so it takes no room. */
function addGigabyte(worktree, path) {
  worktree.write({ [path]: "" });
  truncateSync(`${worktree.path}/${path}`, 1 << 30);
}

const paths = async (repo, id) => (await repo.hunks(id)).map(({ path }) => path);

test("a file past 32 MiB is one hunk, and merges byte for byte", async () => {
  const most = Buffer.alloc(MOST_TEXT, `${"x".repeat(1023)}\n`);
  const over = Buffer.concat([most, Buffer.from("\n")]);
  const repo = await world.project({ "most.txt": most, "over.txt": over }, { name: "large" });
  const { id, worktree } = await repo.manualTask();
  worktree.write({ "most.txt": most.fill("y", 0, 1), "over.txt": over.fill("y", 0, 1) });
  await repo.muster("task", "complete", id);
  const hunks = (await repo.hunks(id)).map(({ path, kind, added }) => [path, kind, added.length]);
  assert.deepEqual(hunks, [
    ["most.txt", "lines", 1024],
    ["over.txt", "file", 0],
  ]);
  await land(repo, id);
  assert.ok(repo.bytes("over.txt").equals(over));
});

test("no count of lines, or length of one, cuts a diff short", async () => {
  const repo = await world.project(undefined, { name: "long" });
  const { id, worktree } = await repo.manualTask();
  const files = { "long.txt": "x".repeat(2 << 20), "many.txt": "line\n".repeat(200_000) };
  worktree.write(files);
  assert.ok((await repo.hunks(id)).map(({ path, added }) => added === files[path]).join() === "true,true");
});

test("a diff of over 50,000 files is refused, and is back once they are ignored", async () => {
  const repo = await world.project(undefined, { name: "wide" });
  const { id, worktree } = await repo.manualTask();
  addEmptyFiles(worktree, "vendor", MOST_FILES);
  worktree.write({ "work.txt": "work\n" });
  assertHas(await assertExplained(repo, ["diff", id], /50,?000.*ignore/s), { code: "diff_too_large" });

  worktree.write({ "vendor/0": null });
  await repo.muster("task", "complete", id);
  assertHas((await repo.muster("task", "list")).tasks[0].counts, { files: MOST_FILES });

  worktree.write({ ".gitignore": "vendor\n" });
  assert.deepEqual(
    (await repo.hunks(id)).map(({ path }) => path),
    [".gitignore", "work.txt"],
  );
});

test("a huge file is named on the card before it is stored, and one command leaves it out", async () => {
  const repo = await world.project(undefined, { name: "heavy" });
  const { id, worktree } = await repo.manualTask();
  worktree.write({ "app/work.txt": "work\n" });
  addGigabyte(worktree, "app/dump.bin");
  const refusal = await assertExplained(repo, ["diff", id], /with app\/dump.bin, and the limit is 256 MiB/);
  assert.equal(refusal.code, "diff_too_large");
  const tooLarge = await until("the card", async () => (await repo.muster("task", "show", id)).tooLarge);
  assert.deepEqual(tooLarge, { message: refusal.message, leaveOut: "app/dump.bin" });
  assert.match((await repo.run("task", "show", id)).stdout, /Next: muster task leave-out 1/);
  const sizes = repo.git("cat-file", "--batch-all-objects", "--batch-check=%(objectsize)").split("\n");
  assert.ok(sizes.every((size) => Number(size) < 1000));

  assert.equal((await repo.muster("task", "leave-out", id)).tooLarge, undefined);
  assert.deepEqual(await paths(repo, id), ["app/work.txt"]);
  assertHas((await repo.muster("diff", id)).warnings[0], { kind: "withheld", path: "app/dump.bin" });
  await repo.muster("task", "complete", id);
  await land(repo, id);
  assert.equal(repo.git("ls-files", "app"), "app/work.txt");
});

test("a task that is past a limit can be deleted, and comes back with all of its files", async () => {
  const repo = await world.project(undefined, { name: "installed" });
  const { id, worktree } = await repo.manualTask();
  addEmptyFiles(worktree, "node_modules", 2001);
  addGigabyte(worktree, "dump.bin");
  worktree.write({ "work.txt": "work\n", "README.md": null });
  await assertExplained(repo, ["task", "complete", id], /with node_modules, and the limit is 2000 built/);

  await repo.muster("task", "delete", id);
  assert.equal(worktree.exists(), false);
  const restored = world.at((await repo.muster("task", "restore", id)).worktree);
  assert.deepEqual(await paths(repo, id), ["README.md", "work.txt"]);
  assert.ok(restored.exists("node_modules/2000"));
  assert.equal(statSync(`${restored.path}/dump.bin`).size, 1 << 30);
});

test("a kill while a rejection exposes an installed folder puts the files back", async () => {
  const repo = await world.project(undefined, { name: "exposed" });
  const { id, worktree } = await repo.manualTask();
  worktree.write({ ".gitignore": "node_modules\n", "work.txt": "work\n" });
  addEmptyFiles(worktree, "node_modules", 2001);
  await repo.muster("task", "complete", id);
  await repo.muster("hunk", "reject", id, (await repo.hunks(id))[0].id);
  const hasRun = before("reset --quiet --mixed", world, KILL_ENGINE);
  const route = `/api/projects/${repo.project.id}/tasks/${id}/actions`;
  await assert.rejects(world.api("POST", route, { action: "requestChanges" }));
  assert.ok(hasRun());

  assert.deepEqual(await paths(repo, id), [".gitignore", "work.txt"]);
  assert.ok(worktree.exists("node_modules/2000"));
});

test("an agent is told what is too large, and can still be asked to clear it up", async (t) => {
  const repo = await world.project(undefined, { name: "messy" });
  const puppet = await addPuppet(t, world);
  const { id } = await repo.muster("task", "add", "Export", "--agent", puppet.name);
  const worktree = world.at((await repo.muster("task", "start", id)).worktree);
  const first = await puppet.nextTurn();
  await first.call("task_add_comment", { taskId: id, text: "Done. Checked by reading it." });
  addGigabyte(worktree, "dump.bin");
  assert.match(await first.refusal("task_complete", { taskId: id }), /with dump.bin, and the limit/);
  first.end();
  await until("the turn to fail", async () => (await repo.muster("task", "show", id)).run.state === "failed");

  await repo.muster("task", "follow-up", id, "Remove the dump");
  const second = await puppet.nextTurn();
  worktree.write({ "dump.bin": null, "work.txt": "work\n" });
  assert.deepEqual(await paths(repo, id), ["work.txt"]);
  second.end();
});

test("an installed folder that someone has added to git is one warning, and so is a large binary", async () => {
  const repo = await world.project(undefined, { name: "vendored" });
  const { id, worktree } = await repo.manualTask();
  addEmptyFiles(worktree, "node_modules", 2001);
  worktree.write({ "image.bin": Buffer.alloc(2_000_000) });
  worktree.git("add", "node_modules");
  assert.deepEqual(
    (await repo.muster("diff", id)).findings.map(({ message }) => message),
    ["A very large file: 2000 kB", "node_modules is built or installed, and gains 2001 files"],
  );
});

test("a report past 100 findings or 500,000 bytes is refused, and the agent can send a smaller one", async (t) => {
  const bench = await newBench(t);
  const report = (count, summary = "Read it.") => ({
    summary,
    findings: Array.from({ length: count }, (_, index) =>
      finding({ severity: "low", issue: `Flaw ${index}` }),
    ),
  });
  const critic = async (turn) => {
    assert.match(await turn.refusal("report_submit", report(101)), /over 100 findings/);
    assert.match(await turn.refusal("report_submit", report(0, "x".repeat(500_000))), /over 500,?000 bytes/);
    await turn.call("report_submit", report(100, "x".repeat(450_000)));
    turn.end();
  };
  assert.ok((await bench.hotfix({ critic })).findings.length > 0);
  assert.equal(bench.turnsOf("critic").length, 1);
});
