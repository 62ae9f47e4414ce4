// A check that fails on the target too is not the task's fault, and still no pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  approvedTask,
  atRest,
  checkedTask,
  gatedWorld,
  jobsOf,
  latch,
  quoted,
  refusedMerge,
} from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, land } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, configured } = gatedWorld();
const UNIT = "checks.unit = 'test ! -e broken || { cat broken; false; }'\n";
const LINT = "checks.lint = 'test ! -e untidy'\n";
const BROKEN = { broken: "Broken long ago\n" };

const show = (repo, id) => repo.muster("task", "show", id);
const runOnTarget = (card) => card.targetFailures[0].job.id;

async function handIn(repo, turn, files) {
  await turn.handIn(files);
  turn.end();
  return atRest(world, repo, turn.id);
}

test("a check that fails on the target too wakes no agent, needs the person, and stops the merge", async (t) => {
  const repo = await configured(UNIT, BROKEN);
  const puppet = await addPuppet(t, world);
  const card = await handIn(repo, await puppet.begin(repo), { broken: "Reworded\n" });
  assertHas(card, { activity: "checksFailed", attention: "review", remedy: "fixTarget" });
  assert.equal(card.checks.state, "failed");
  assertHas(card.targetFailures[0], { check: "unit", commit: repo.git("rev-parse", "main"), fix: null });
  assert.match((await repo.run("inbox")).stdout, /checks failed, on main too.*muster task fix-target 1/s);
  assert.match((await repo.refusal("check", card.id, "--wait")).message, /unit fails on main too$/);
  assert.equal((await repo.muster("job", "log", card.id, "--on-target")).output, BROKEN.broken);

  await repo.muster("review", "approve", card.id);
  assert.match((await refusedMerge(repo, card.id, "checks_failed")).hint, /task fix-target 1/);
  assert.ok((await repo.muster("merge", card.id, "--override", "It was broken before")).mergedCommit);
  assert.equal(puppet.runs.length, 1);
});

test("an owner is woken with its own failure alone", async (t) => {
  const repo = await configured(UNIT + LINT, BROKEN);
  const puppet = await addPuppet(t, world);
  const turn = await puppet.begin(repo);
  await turn.handIn({ untidy: "" });
  turn.end();
  const fix = await puppet.nextTurn();
  assert.match(fix.prompt, /### lint \(exit code 1\)/);
  assert.doesNotMatch(fix.prompt, /\bunit\b|Broken long ago/);
  assertHas(await handIn(repo, fix, { untidy: null, "b.txt": "" }), { remedy: "fixTarget" });
  assert.equal(puppet.runs.length, 2);
});

test("an owner who waits for the checks is told that the failure is not its own", async (t) => {
  const repo = await configured(UNIT, BROKEN);
  const puppet = await addPuppet(t, world);
  const turn = await puppet.begin(repo);
  await (await turn.board()).call("task_run_checks", { taskId: turn.id });
  turn.end();
  const { prompt } = await puppet.nextTurn();
  assert.match(prompt, /also on `main` itself: unit/);
  assert.doesNotMatch(prompt, /Fix the cause/);
});

test("tasks share one run for each tip, also at once and after a restart", async (t) => {
  const hold = await latch(t);
  const repo = await configured(`checks.unit = ${quoted(`test -e mine && exit 1; ${hold.command}`)}`);
  const first = await completedTask(repo, { mine: "1" });
  const run = await hold.next();
  const second = await completedTask(repo, { mine: "2" });
  await until("the second to wait for the target", async () => (await show(repo, second.id)).checks.onTarget);
  run.release(1);
  const shared = runOnTarget(await atRest(world, repo, first.id));
  assert.equal(runOnTarget(await atRest(world, repo, second.id)), shared);

  await repo.muster("stop");
  assert.equal(runOnTarget((await checkedTask(repo, { mine: "3" })).card), shared);

  const tip = repo.commit("Move on", { "b.txt": "" });
  const later = await completedTask(repo, { mine: "4" });
  (await hold.next()).release(1);
  assert.equal((await atRest(world, repo, later.id)).targetFailures[0].commit, tip);
});

test("a run on the target that is stopped or cut short is made again, with only one worktree", async (t) => {
  const hold = await latch(t);
  const repo = await configured(
    `limits.checks_at_once = 1\nchecks.unit = ${quoted(`test -e mine && exit 1; ${hold.command}`)}`,
  );
  const { id } = await completedTask(repo, { mine: "" });
  const stopped = await hold.next();
  assertHas((await repo.muster("check", id, "--stop")).checks, { state: "stopped", onTarget: false });
  await stopped.ended;

  await repo.muster("check", id);
  const cut = await hold.next();
  await repo.muster("stop");
  await cut.ended;
  await repo.muster("task", "list");
  (await hold.next()).release(1);
  assertHas(await atRest(world, repo, id), { remedy: "fixTarget" });
});

test("asking twice adds one fix, whose owner is told while the check still fails", async (t) => {
  const repo = await configured(UNIT, BROKEN);
  const puppet = await addPuppet(t, world);
  const first = await handIn(repo, await puppet.begin(repo), { "b.txt": "" });
  const second = await checkedTask(repo, { "c.txt": "" });
  const fix = await repo.muster("task", "fix-target", first.id);
  assertHas(fix, { title: "Fix the unit check on main", agent: puppet.name, status: "pending" });
  assert.match(fix.description, /Broken long ago/);
  assert.equal((await repo.muster("task", "fix-target", second.id)).id, fix.id);
  assert.match(
    (await repo.run("task", "show", second.id)).stdout,
    /unit failed on main too.*#3 is to fix it/,
  );

  await repo.muster("task", "delete", fix.id);
  const again = await Promise.all([1, 2, 3].map(() => repo.muster("task", "fix-target", first.id)));
  assert.deepEqual(
    again.map(({ id }) => id),
    [4, 4, 4],
  );
  await repo.muster("task", "start", 4);
  const attempt = await puppet.nextTurn();
  await attempt.handIn({ broken: "Still broken\n" });
  attempt.end();
  const retry = await puppet.nextTurn();
  assert.match(retry.prompt, /The checks failed.*Still broken/s);
  await handIn(repo, retry, { broken: null });
  await land(repo, 4);
  assert.ok((await land(repo, first.id)).mergedCommit);
});

test("a fix can't skip its check by changing nothing in the check's paths", async () => {
  const toml = "[checks.unit]\ncommand = 'test ! -e broken'\npaths = ['a.txt']\n";
  const repo = await configured(toml, BROKEN);
  const { id } = await checkedTask(repo, { "a.txt": "" });
  const fix = await repo.muster("task", "fix-target", id);
  repo.at((await repo.muster("task", "start", fix.id, "--manual")).worktree).write({ "b.txt": "" });
  await repo.muster("task", "complete", fix.id, "--wait");
  assert.equal((await jobsOf(repo, fix.id))[0].state, "failed");
});

test("once the target is fixed, a task that began before is offered an update, and no turn or fix", async (t) => {
  const repo = await configured(UNIT, BROKEN);
  const puppet = await addPuppet(t, world);
  const { id } = await handIn(repo, await puppet.begin(repo), { "b.txt": "" });
  repo.commit("Fix it", { broken: null });
  assert.match((await repo.refusal("task", "fix-target", id)).message, /main has moved/);
  assert.match((await repo.refusal("check", id, "--wait")).hint, /muster task update/);
  assert.equal(puppet.runs.length, 1);

  const updated = await repo.muster("task", "update", id, "--wait");
  assert.deepEqual([updated.checks.state, updated.targetFailures], ["passed", []]);
  assert.match((await repo.refusal("task", "fix-target", id)).message, /no check of this task/);
});

test("a target that breaks after the approval refuses the merge, and sends nothing back", async () => {
  const repo = await configured(UNIT);
  const { id } = await approvedTask(repo, { "b.txt": "" });
  repo.commit("Break it", BROKEN);
  assert.match((await refusedMerge(repo, id, "checks_failed")).message, /^the unit .*fails on main too$/);
  assertHas(await show(repo, id), { column: "approved", attention: "merge", remedy: "fixTarget" });
  assert.equal((await repo.muster("task", "fix-target", id)).title, "Fix the unit check on main");
});

test("a merge that also fails by itself is sent back with that failure alone", async (t) => {
  const repo = await configured(`${UNIT}checks.both = '! test -e left -a -e right'`);
  const puppet = await addPuppet(t, world);
  const { id } = await handIn(repo, await puppet.begin(repo), { right: "" });
  await repo.muster("review", "approve", id);
  repo.commit("Break it", { ...BROKEN, left: "" });
  await refusedMerge(repo, id, "checks_failed");
  const { prompt } = await puppet.nextTurn();
  assert.match(prompt, /### both/);
  assert.doesNotMatch(prompt, /### unit/);
});

test("the person's check of the target replaces a flaky result, and is not replaced by one", async () => {
  const repo = await configured("checks.unit = 'test -e $MUSTER_CHECKOUT/service-is-up -a ! -e mine'");
  const { id, card } = await checkedTask(repo, { mine: "" });
  assert.equal(card.remedy, "fixTarget");
  assert.equal(await world.api("GET", `/api/projects/${repo.project.id}/check`).then((it) => it.check), null);
  repo.write({ "service-is-up": "" });
  await repo.muster("project", "check");
  await repo.refusal("check", id, "--wait");
  assertHas(await show(repo, id), { targetFailures: [], remedy: "review" });
});
