// A run is interrupted: by the engine's end, by the person, or by its budget.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { latch, quoted } from "../support/gates.mjs";
import { assertHas } from "../support/tasks.mjs";
import { BUG, CHECKS, FIX, finds, REPRO } from "../support/workflow-sample.mjs";
import { assertOutcome, findingsOf, held, report, workflowWorld } from "../support/workflows.mjs";

const { world, newBench } = workflowWorld();

const ENDINGS = { killed: () => world.crash(), stopped: () => world.muster("stop") };

for (const [how, end] of Object.entries(ENDINGS)) {
  test(`after the engine is ${how}, a run repeats no step that has reported`, async (t) => {
    const bench = await newBench(t, { toml: "workflow.concurrency = 2" });
    const [reported, unreported, fixer] = [held(), held(), held()];
    await bench.start("fresh-eyes", { "check/a": reported, "check/b": unreported, "fix/b": [fixer, {}] });
    const perspectives = Array.from({ length: 12 }, (_, index) => ({ number: index + 1, note: "Seen." }));
    await (await reported.turn).call("report_submit", {
      summary: "One fault.",
      perspectives,
      ...finds({ repro: REPRO }),
    });
    await unreported.turn;
    await end();
    await bench.reconnect();

    (await fixer.turn).worktree.write(FIX);
    await end();
    await bench.reconnect();

    const run = await bench.wait();
    assertOutcome(run, "passed");
    assert.deepEqual(findingsOf(run, "evidence", "state"), [["reproduced", "fixed"]]);
    assert.deepEqual(bench.played.slice(2, 7), ["check/b", "consolidate/a", "fix/b", "fix/b", "verify/a"]);
    assert.deepEqual(
      run.steps.flatMap(({ failures }) => failures),
      [],
    );
    await Promise.all(bench.turns.map((turn) => turn.run.ended));
    assert.deepEqual(readdirSync(`${world.musterHome}/copies`), []);
  });

  test(`a check that is cut short as the engine is ${how} is run again, and not counted as failed`, async (t) => {
    const bench = await newBench(t, { change: null });
    const check = await latch(t);
    await bench.configure(`checks.test = ${quoted(check.command)}`);
    await bench.start("code-production", { implement: { writes: FIX } }, { hotfix: true });
    await check.next();
    await end();
    await bench.reconnect();
    (await check.next()).release();
    assertOutcome(await bench.wait(), "passed");
    assert.deepEqual(bench.played, ["implement", "critic", "security"]);
  });
}

test("stopping ends the agents and their tokens, and resuming goes on from there", async (t) => {
  const bench = await newBench(t);
  const security = held();
  await bench.start("code-production", { security }, { hotfix: true });
  const turn = await security.turn;
  assertOutcome(await bench.repo.muster("workflow", "stop", bench.id), "stopped");
  await turn.run.ended;
  const { MUSTER_URL: url, MUSTER_TOKEN: token } = turn.env;
  await assert.rejects(world.api("POST", "/mcp", {}, { url, token }), /401/);

  assertOutcome(await bench.repo.muster("workflow", "resume", bench.id, "--wait"), "passed");
  assert.deepEqual(bench.played, ["critic", "security", "security"]);
  assert.match((await bench.repo.refusal("workflow", "resume", bench.id)).message, /not stopped/);
});

test("what the person writes while a run is stopped is not taken out as the fixer's", async (t) => {
  const bench = await newBench(t);
  const fix = held();
  await bench.start("iterative-review", { "review/correctness": finds({}), fix });
  await fix.turn;
  await bench.act("stop");
  bench.worktree.write({ "README.md": "# Sums\n\nMy own words.\n" });
  assert.match((await bench.repo.refusal("workflow", "resume", bench.id)).message, /changed/);
  assert.match(bench.worktree.read("README.md"), /My own words/);
});

test("files that change under a run don't get its pass", async (t) => {
  const bench = await newBench(t, { toml: 'workflow.required = ["code-production"]' });
  const security = (turn) => {
    bench.worktree.write({ "more.sh": "echo unseen\n".repeat(5) });
    return report(turn);
  };
  assertHas(await bench.hotfix({ security }), { stale: true });
  await bench.repo.hunks(1);
  assert.equal((await bench.repo.refusal("review", "approve", 1)).code, "workflow_required");
});

test("deleting the task ends its run, and restoring it brings back the fixer's edits", async (t) => {
  const bench = await newBench(t, { change: null });
  const implement = held();
  await bench.start("code-production", { implement }, { hotfix: true });
  const turn = await implement.turn;
  turn.worktree.write(BUG);
  await bench.repo.muster("task", "delete", 1);
  await turn.run.ended;
  assert.equal(turn.worktree.exists(), false);
  assertOutcome(await bench.wait(), "stopped");
  await bench.repo.refusal("workflow", "resume", bench.id);

  await bench.repo.muster("task", "restore", 1);
  assertOutcome(await bench.resume(), "passed");
  assert.equal((await bench.repo.hunks(1))[0].added, BUG["add.sh"]);
});

test("while a run has the task, nothing else writes to it or approves it", async (t) => {
  const bench = await newBench(t);
  const fix = held();
  await bench.start("iterative-review", { "review/correctness": finds({}), fix });
  const turn = await fix.turn;
  for (const command of [
    ["workflow", "run", "fresh-eyes", 1, "--agent", bench.agent],
    ["review", "approve", 1],
    ["review", "request-changes", 1, "-m", "Again"],
    ["task", "update", 1],
    ["merge", 1],
  ]) {
    await bench.repo.refusal(...command);
  }
  assert.deepEqual(
    (await (await turn.board()).toolNames()).join(" "),
    "report_submit result_page task_add_comment task_diff task_evidence task_get",
  );
  await report(turn, { writes: FIX });
  assertOutcome(await bench.wait(), "passed");
});

test("a message for the task's own agent waits until the run is over", async (t) => {
  const bench = await newBench(t, { change: null });
  const [implement, owner] = [held(), held()];
  await bench.start("code-production", { implement, owner }, { hotfix: true });
  const turn = await implement.turn;
  await bench.repo.muster("task", "follow-up", 1, "Name it better");
  await report(turn, { writes: FIX });
  assert.match((await owner.turn).prompt, /Name it better/);
  assert.deepEqual(bench.played, ["implement", "critic", "security", "owner"]);
});

test("a run doesn't start while the task's own agent is at work", async (t) => {
  const bench = await newBench(t, { change: null });
  const owner = held();
  bench.script({ owner });
  await bench.repo.muster("task", "start", 1, "--agent", bench.agent);
  (await owner.turn).worktree.write(BUG);
  assert.equal((await bench.repo.refusal("workflow", "run", "fresh-eyes", 1)).code, "agent_busy");
});

test("a spent budget starts no more steps, and a raised one lets the run go on", async (t) => {
  const bench = await newBench(t, { toml: "workflow.run_dollars = 1" });
  const critic = (turn) => {
    turn.spend(1.25);
    return report(turn);
  };
  const run = await bench.hotfix({ critic });
  assertOutcome(run, "failed", /\$1\.25/);
  assert.deepEqual(bench.played, ["critic"]);

  await bench.configure(`${CHECKS}workflow.run_dollars = 2`);
  assertOutcome(await bench.resume(), "passed");
  assert.deepEqual(bench.played, ["critic", "security"]);
});

test("a budget of turns holds for steps that start at once, and those it paid for may finish", async (t) => {
  const bench = await newBench(t, { toml: "workflow.run_turns = 3" });
  const run = await bench.run("iterative-review");
  assertOutcome(run, "failed", /3 turns/);
  assert.equal(run.usage.turns, 3);
  assert.equal(run.steps.filter(({ state }) => state === "done").length, 3);
});

test("the project's limit on agents holds for a run's steps", async (t) => {
  const bench = await newBench(t, { toml: "limits.agents_at_once = 1" });
  const first = held();
  await bench.start("code-production", { critic: first }, { hotfix: true });
  await first.turn;
  const owner = held();
  bench.script({ owner });
  await bench.repo.muster("task", "add", "Another", "--agent", bench.agent, "--start");
  await report(await first.turn);
  await owner.turn;
  assertOutcome(await bench.wait(), "passed");
  assert.deepEqual(bench.played, ["critic", "security", "owner"]);
});
