// code-production's gates, verdicts and paths.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import {
  adder,
  BUG,
  CHECKS,
  FIX,
  finds,
  INTERFACE,
  PROJECT,
  REPRO,
  SPEC,
} from "../support/workflow-sample.mjs";
import { assertOutcome, findingsOf, workflowWorld } from "../support/workflows.mjs";

const { newBench } = workflowWorld();

const CRITICAL = { severity: "critical", repro: REPRO };

async function blocked(t) {
  const bench = await newBench(t);
  const run = await bench.run("code-production", { critic: finds(CRITICAL) });
  assertOutcome(run, "blocked", /BLOCK/);
  assertHas(run.question, { choices: ["retry", "redesign", "override", "abandon"], findings: [1] });
  assert.deepEqual(bench.turns.splice(0).at(-1).name, "critic");
  return bench;
}

test("a task is built through every gate, and ends completed with its findings filed and a note", async (t) => {
  const bench = await newBench(t, { change: null });
  const other = (issue, severity) => ({ issue, category: issue, severity });
  const run = await bench.run("code-production", {
    research: [{ document: "Follow `triple.sh`." }],
    design: [{ document: "```js\nfunction add(a, b) {\n  if (a) return a + b;\n}\n```" }],
    implement: [
      {},
      { writes: { ...FIX, "double.sh": "echo 0\n" } },
      { writes: { "double.sh": PROJECT["double.sh"] } },
    ],
    critic: finds(other("Untested", "high"), other("Terse", "medium")),
    security: finds(other("Unquoted", "medium"), other("Verbose", "low")),
  });
  assertOutcome(run, "passed", /critic: WARN; security: APPROVE/);
  // The critic's high finding is filed, but it is not fixed.
  assert.equal((await bench.repo.run("workflow", "show", run.id, "--wait")).status, 1);
  assert.equal(
    bench.played.join(" "),
    "research research design design implement implement implement critic security",
  );
  const told = [/cites no file/, /holds logic/, /No file was changed/, /Doubling is broken/];
  for (const [index, turn] of [1, 3, 5, 6].entries()) assert.match(bench.turns[turn].prompt, told[index]);

  const task = await bench.repo.muster("task", "show", 1);
  assertHas(task, { status: "completed", approvedBy: [] });
  for (const part of [SPEC, INTERFACE, "Untested", "Terse", "Unquoted", "Verbose"]) {
    assert.ok(task.comments.at(-1).text.includes(part), part);
  }
  const { tasks } = await bench.api("GET", "/tasks");
  assert.deepEqual(tasks.map(({ title }) => title).sort(), ["Add two numbers", "Unquoted", "Untested"]);
});

test("a BLOCK waits for the person, and a retry tells the implementer what was found and said", async (t) => {
  const bench = await blocked(t);
  assert.notEqual((await bench.task()).attention, null);
  await bench.world.crash();
  await bench.reconnect();
  assertHas(await bench.wait(), { outcome: "blocked", asks: true });

  bench.script({ implement: { writes: FIX } });
  const run = await bench.repo.muster(
    "workflow",
    "answer",
    bench.id,
    "retry",
    "-m",
    "Mind the sign",
    "--wait",
  );
  assertHas(run, { outcome: "passed", recommendsMerge: true, stale: false });
  assert.deepEqual(bench.played, ["implement", "critic", "security"]);
  assert.match(bench.turns[0].prompt, /It subtracts.*Mind the sign/s);
  assert.doesNotMatch(bench.turns[1].prompt, /It subtracts|Mind the sign/);
  assert.deepEqual(findingsOf(run, "evidence", "state"), [["reproduced", "fixed"]]);
});

test("a reproduced BLOCK stands although the next critic misses it", async (t) => {
  const bench = await blocked(t);
  bench.script({ implement: { writes: { "add.sh": adder("$1 * $2") } } });
  assertOutcome(await bench.answer("redesign"), "blocked", /BLOCK/);
  assert.deepEqual(bench.played, ["design", "implement", "critic"]);
});

test("security's BLOCK doesn't become a WARN because the critic sees the fault too", async (t) => {
  const bench = await newBench(t);
  assertOutcome(await bench.hotfix({ security: finds({ repro: REPRO }) }), "blocked", /security/);
  bench.script({ implement: { writes: { "add.sh": adder("$1 * $2") } }, critic: finds({ repro: REPRO }) });
  assertOutcome(await bench.answer("retry"), "blocked", /BLOCK/);
});

test("an override needs a reason, security still runs, and the merge is not recommended", async (t) => {
  const bench = await blocked(t);
  assert.match((await bench.repo.refusal("workflow", "answer", bench.id, "override")).message, /reason/);
  assert.match((await bench.repo.refusal("workflow", "answer", bench.id, "research")).message, /choices/);
  // Another reviewer's milder word for the same fault must not wipe out the record.
  bench.script({ security: finds({ severity: "low" }) });
  const run = await bench.answer("override", "Subtraction is wanted");
  assert.deepEqual(bench.played, ["security"]);
  assertHas(run, { outcome: "passed", recommendsMerge: false });
  assertHas(run.findings[0], { severity: "critical", state: "overridden", note: "Subtraction is wanted" });
});

test("an abandoned run leaves the files, and doesn't pretend that it can be resumed", async (t) => {
  const bench = await blocked(t);
  assertOutcome(await bench.answer("abandon"), "stopped", /abandoned/);
  assert.deepEqual([bench.played, bench.worktree.read("add.sh")], [[], BUG["add.sh"]]);
  assert.match((await bench.repo.refusal("workflow", "answer", bench.id, "retry")).message, /asks nothing/);
  assert.match((await bench.repo.refusal("workflow", "resume", bench.id)).message, /abandoned/);
  assert.doesNotMatch((await bench.repo.run("workflow", "show", bench.id)).stdout, /workflow resume/);
});

test("merging a blocked task leaves no question behind", async (t) => {
  const bench = await blocked(t);
  await bench.repo.muster("review", "approve", 1);
  await bench.repo.muster("merge", 1);
  assertHas(await bench.wait(), { asks: false, question: null });
});

test("with no checks, or untrusted ones, no critic starts until the person has mended that", async (t) => {
  const bench = await newBench(t, { checks: "" });
  assertOutcome(await bench.hotfix(), "blocked", /no checks/);
  bench.repo.write({ "muster.toml": CHECKS });
  assertOutcome(await bench.answer("retry"), "blocked", /not trusted/);
  assert.deepEqual(bench.played, []);
  await bench.repo.muster("project", "trust");
  assertHas(await bench.answer("retry"), { outcome: "passed", path: "hotfix" });
});

test("a failed setup costs no implementer", async (t) => {
  const bench = await newBench(t, { toml: 'worktree.setup = "exit 3"', change: null });
  const run = await bench.hotfix({ implement: { writes: FIX } });
  assert.deepEqual(bench.played, []);
  assert.match(run.reason, /setup/i);
});

test("a hotfix that touches a protected path takes the full path", async (t) => {
  const bench = await newBench(t, { toml: 'review.protected = ["add.sh"]', change: null });
  assertHas(await bench.hotfix({ implement: { writes: FIX } }), { outcome: "passed", path: "full" });
  assert.deepEqual(bench.played, ["implement", "research", "design", "critic", "security"]);
});

test("a change to docs alone passes with no agent", async (t) => {
  const bench = await newBench(t, { change: { "README.md": "# Sums and more\n" } });
  assertHas(await bench.run("code-production"), { outcome: "passed", path: "docsOnly" });
  assert.deepEqual(bench.played, []);
});
