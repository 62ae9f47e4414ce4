// The limits on a diff and on a workflow's report.

import assert from "node:assert/strict";
import { linkSync, mkdirSync, renameSync } from "node:fs";
import { test } from "node:test";
import { assertHas, land } from "../support/tasks.mjs";
import { finding } from "../support/workflow-sample.mjs";
import { workflowWorld } from "../support/workflows.mjs";
import { assertExplained } from "./support.mjs";

const MOST_TEXT = 32 << 20;
const MOST_FILES = 50_000;

const { world, newBench } = workflowWorld();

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
  // Filled outside the worktree, so that the engine doesn't read it over and over meanwhile.
  world.write({ empty: "" });
  mkdirSync(`${world.path}/vendor`);
  for (let file = 0; file < MOST_FILES; file++)
    linkSync(`${world.path}/empty`, `${world.path}/vendor/${file}`);
  renameSync(`${world.path}/vendor`, `${worktree.path}/vendor`);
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
