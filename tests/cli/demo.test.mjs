import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";

const [RETRY, REMOVE_SCRIPT, SIZES] = [1, 2, 3];

async function openDemo(t, { env = { MUSTER_DEMO_FAST: "1" } } = {}) {
  const world = createWorld(t, { env });
  // Someone who only wants to look may never have set up git.
  world.at(world.home).write({ ".gitconfig": null });
  return world.at((await world.muster("demo")).path);
}

async function merge(demo, id) {
  await demo.muster("review", "approve", id);
  await demo.muster("merge", id);
}

const results = async (demo, id) =>
  (await demo.muster("task", "show", id)).comments.filter(({ kind }) => kind === "result");

test("the demo does the whole loop, and says that it is scripted", async (t) => {
  const demo = await openDemo(t);
  const config = demo.read("src/config.js");
  const done = await demo.muster("task", "start", RETRY, "--wait");
  assert.equal(done.status, "completed");

  const { agents } = await demo.muster("agent", "list");
  assert.equal(agents.find(({ name }) => name === done.agent).scripted, true);
  assert.match((await demo.run("task", "log", RETRY)).stdout, /scripted agent: no model is involved/);
  assert.match((await results(demo, RETRY))[0].text, /scripted demo with no model/);

  const timeout = (await demo.hunks(RETRY)).find(({ added }) => added.includes("120_000"));
  await demo.muster("hunk", "reject", RETRY, timeout.id, "-m", "The task says to leave it");
  await demo.muster("hunk", "accept", RETRY, "--rest");
  const reworked = await demo.muster("review", "request-changes", RETRY, "--wait");
  assert.equal(reworked.column, "review");
  const unread = (await demo.hunks(RETRY)).filter(({ decision }) => decision !== "accepted");
  assert.deepEqual(
    unread.map(({ path, sinceAccepted }) => [path, ...sinceAccepted.changes.map(({ added }) => added)]),
    [["src/retry.js", "  return delay / 2 + Math.random() * (delay / 2);\n"]],
  );

  await merge(demo, RETRY);
  const setting = "    retries: Number(env.PARCEL_RETRIES ?? 3),\n";
  assert.equal(demo.read("src/config.js"), config.replace("PARCEL_TOKEN,\n", `$&${setting}`));
  assert.equal(demo.git("status", "--porcelain"), "");
});

test("the sample's tasks, done side by side, all merge and leave its own tests passing", async (t) => {
  const demo = await openDemo(t);
  await Promise.all([RETRY, REMOVE_SCRIPT, SIZES].map((id) => demo.muster("task", "start", id, "--wait")));
  await demo.muster("permission", "allow", REMOVE_SCRIPT, "--wait");
  for (const id of [SIZES, REMOVE_SCRIPT, RETRY]) await merge(demo, id);

  assert.deepEqual(
    ["scripts/upload.sh", "src/retry.js", "src/size.js"].map((path) => demo.exists(path)),
    [false, true, true],
  );
  const report = execFileSync("node", ["--test", "--test-reporter=tap"], { cwd: demo.path, env: demo.env });
  assert.match(report.toString(), /^# pass [1-9]/m);
});

test("a denied deletion leaves the file, and the result says so", async (t) => {
  const demo = await openDemo(t);
  const { run, worktree } = await demo.muster("task", "start", REMOVE_SCRIPT, "--wait");
  assert.equal(run.permissions[0].title, "Delete scripts/upload.sh");

  await demo.muster("permission", "deny", REMOVE_SCRIPT, "--wait");
  assert.ok(demo.at(worktree).exists("scripts/upload.sh"));
  assert.match((await results(demo, REMOVE_SCRIPT))[0].text, /You denied deleting/);
});

test("the demo's agent doesn't pretend to do a task that it has no script for", async (t) => {
  const demo = await openDemo(t);
  const { agent } = await demo.muster("task", "show", RETRY);
  const { id } = await demo.muster("task", "add", "Rewrite it in Rust", "--agent", agent);
  await demo.muster("task", "start", id, "--wait");

  assert.match((await results(demo, id))[0].text, /I have not done it/);
  const [note, ...others] = await demo.hunks(id);
  assert.deepEqual([note.path, others], [`notes/task-${id}.md`, []]);
  assert.match(note.added, /Rewrite it in Rust/);
});

test("a demo task that is stopped halfway finishes when it is started again", async (t) => {
  const demo = await openDemo(t, { env: {} });
  const worktree = demo.at((await demo.muster("task", "start", SIZES)).worktree);
  await until("the first edit", () => worktree.exists("src/size.js"));
  assert.equal((await demo.muster("task", "stop", SIZES)).run.state, "stopped");

  assert.equal((await demo.muster("task", "start", SIZES, "--wait")).status, "completed");
  assert.equal(worktree.read("src/report.js").match(/formatSize/g).length, 3);
});

test("opening the demo again keeps what was done in it", async (t) => {
  const demo = await openDemo(t);
  await demo.muster("task", "start", SIZES, "--wait");
  const before = await demo.muster("task", "list");

  assert.equal((await demo.muster("demo")).path, demo.path);
  assert.deepEqual(await demo.muster("task", "list"), before);
});
