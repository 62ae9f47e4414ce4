// Workflows that the project requires, or that the lead starts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import { adder, BUG, FIX, finds } from "../support/workflow-sample.mjs";
import { assertOutcome, held, report, workflowWorld } from "../support/workflows.mjs";

const { newBench } = workflowWorld();

const requiring = (...names) => `workflow.required = ${JSON.stringify(names)}\n`;
const LARGE = { ...BUG, "halve.sh": "# Halves a number.\necho $(($1 / 2))\n" };

async function requirement(bench) {
  const { workflows } = await bench.repo.muster("workflow", "list", "--task", 1);
  return workflows.find(({ required }) => required).requirement;
}

async function assertHeldBack({ repo }) {
  assert.equal((await repo.refusal("review", "approve", 1)).code, "workflow_required");
}

const handsIn = (files) => (turn) => turn.handIn(files).then(() => turn.end());

test("approval and a partial merge wait for a pass on these very files", async (t) => {
  const bench = await newBench(t, { toml: requiring("code-production"), change: LARGE });
  await assertHeldBack(bench);
  await bench.repo.muster("hunk", "accept", 1, (await bench.repo.hunks(1))[0].id);
  assert.equal((await bench.repo.refusal("merge", 1, "--accepted")).code, "workflow_required");
  assert.match((await bench.repo.refusal("workflow", "waive", 1, "-m", "Small")).message, /under 5 lines/);

  assertOutcome(await bench.hotfix({ security: finds({}) }), "blocked");
  await assertHeldBack(bench);
  assertOutcome(await bench.hotfix(), "passed");
  assert.equal(await requirement(bench), "passed");
  await bench.repo.refusal("merge", 1);

  bench.worktree.write(FIX);
  await bench.repo.hunks(1);
  await assertHeldBack(bench);
  assertOutcome(await bench.hotfix(), "passed");
  await bench.repo.muster("review", "approve", 1);
  await bench.repo.muster("merge", 1);
  assert.equal(bench.repo.read("add.sh"), FIX["add.sh"]);
});

test("a task can't drop the requirement from its own muster.toml", async (t) => {
  const change = { ...LARGE, "muster.toml": "" };
  await assertHeldBack(await newBench(t, { toml: requiring("fresh-eyes"), change }));
});

test("a waiver covers one small fix, and not what is written after it", async (t) => {
  const bench = await newBench(t, { toml: requiring("code-production") });
  assert.equal(await requirement(bench), "waivable");
  await assertHeldBack(bench);
  await bench.repo.muster("workflow", "waive", 1, "-m", "Three lines");
  assert.match((await bench.repo.run("task", "timeline", 1)).stdout, /Three lines/);

  bench.worktree.write(FIX);
  await bench.repo.hunks(1);
  await assertHeldBack(bench);
  await bench.repo.muster("workflow", "waive", 1, "-m", "Still three");
  await bench.repo.muster("review", "approve", 1);
});

test("each required workflow starts by itself, and again when another's fix has voided its pass", async (t) => {
  const bench = await newBench(t, { toml: requiring("fresh-eyes", "iterative-review"), change: null });
  bench.script({ owner: handsIn(BUG), "review/correctness": finds({}), fix: { writes: FIX } });
  await bench.repo.muster("task", "start", 1, "--agent", bench.agent);
  for (const [index, workflow] of ["fresh-eyes", "iterative-review", "fresh-eyes"].entries()) {
    assertHas(await bench.awaitRun(index + 1), { workflow, outcome: "passed" });
  }
  await bench.api("GET", "/tasks/1/wait");
  await bench.repo.hunks(1);
  await bench.repo.muster("review", "approve", 1);
  assert.equal(bench.turnsOf("owner").length, 1);
});

test("a required code-production takes the owner's place, and runs again after feedback", async (t) => {
  const bench = await newBench(t, { toml: requiring("code-production"), change: null });
  bench.script({ implement: { writes: FIX }, owner: handsIn({ "add.sh": adder("$2 + $1") }) });
  const task = await bench.repo.muster("task", "start", 1, "--agent", bench.agent, "--wait");
  assertHas(task, { status: "completed" });
  assert.deepEqual(bench.played, ["research", "design", "implement", "critic", "security"]);

  await bench.repo.muster("review", "request-changes", 1, "-m", "Swap them");
  assertOutcome(await bench.awaitRun(2), "passed");
  assert.deepEqual(bench.played.slice(5), ["owner", "research", "design", "critic", "security"]);
  assert.equal(await requirement(bench), "passed");
});

test("two required workflows that keep undoing each other's fix stop after six runs", async (t) => {
  const bench = await newBench(t, { toml: requiring("fresh-eyes", "iterative-review"), change: null });
  const always = (move) => Array(20).fill(move);
  const insistsOn = (sum) =>
    always((turn) => report(turn, turn.worktree.read("add.sh") === adder(sum) ? {} : finds({})));
  const writes = (sum) => always({ writes: { "add.sh": adder(sum) } });
  bench.script({
    owner: handsIn(BUG),
    "check/a": insistsOn("$1 + $2"),
    "fix/b": writes("$1 + $2"),
    "review/correctness": insistsOn("$2 + $1"),
    fix: writes("$2 + $1"),
  });
  await bench.repo.muster("task", "start", 1, "--agent", bench.agent);
  for (let count = 1; count <= 6; count++) assertOutcome(await bench.awaitRun(count), "passed");
  assert.notEqual((await bench.api("GET", "/tasks/1/wait")).attention, null);
  assert.equal((await bench.api("GET", "/runs")).runs.length, 6);
  await bench.repo.hunks(1);
  await assertHeldBack(bench);
});

test("a required run that fails is put before the person, and doesn't start again and again", async (t) => {
  const bench = await newBench(t, { toml: requiring("iterative-review"), change: null });
  bench.script({ owner: handsIn(BUG), "review/security": finds({ impact: "high" }) });
  await bench.repo.muster("task", "start", 1, "--agent", bench.agent);
  assertOutcome(await bench.awaitRun(1), "blocked");
  assert.notEqual((await bench.api("GET", "/tasks/1/wait")).attention, null);
  assert.equal((await bench.api("GET", "/runs")).runs.length, 1);
  await assertHeldBack(bench);
});

test("the lead starts a workflow, is woken by its outcome, and reads the report", async (t) => {
  const bench = await newBench(t);
  await bench.api("POST", "/members", { name: "lead", agent: bench.agent, role: "lead" });
  const [asked, woken] = [held(), held()];
  bench.script({ desk: [asked, woken], "review/security": finds({ impact: "high" }) });
  await bench.api("POST", "/messages", { to: "lead", text: "Have #1 reviewed." });
  const lead = await asked.turn;
  assert.match(await lead.refusal("workflow_run", { taskId: 1, workflow: "review" }), /iterative-review/);
  const { id } = await lead.call("workflow_run", { taskId: 1, workflow: "iterative-review" });
  lead.end();

  const turn = await woken.turn;
  assert.match(turn.prompt, /iterative-review.*blocked/);
  assert.match((await turn.call("workflow_report", { runId: id })).markdown, /Blocked: High Impact/);
  turn.end();
});

test("a required workflow starts while the checkout is on a branch with no muster.toml", async (t) => {
  const bench = await newBench(t, { toml: requiring("fresh-eyes"), change: null });
  bench.repo.git("switch", "--quiet", "--create", "without");
  bench.repo.commit("Drop the settings", { "muster.toml": null });
  bench.script({ owner: handsIn(BUG) });
  await bench.repo.muster("task", "start", 1, "--agent", bench.agent);
  assertHas(await bench.awaitRun(1), { workflow: "fresh-eyes" });
});
