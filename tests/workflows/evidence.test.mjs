// Findings: how their evidence is graded, where they are shown, and what the person can do with them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needsSandbox } from "../support/prerequisites.mjs";
import { assertHas } from "../support/tasks.mjs";
import { adder, BUG, FIX, finds, REPRO } from "../support/workflow-sample.mjs";
import { assertOutcome, findingsOf, held, report, workflowWorld } from "../support/workflows.mjs";

const { world, newBench } = workflowWorld();
const sandboxed = await needsSandbox(world);

/** A low finding that is like no other. */
const aside = (issue, more) => ({ severity: "low", category: issue, issue, ...more });

test("only a repro that Muster saw fail counts, and it sorts first", async (t) => {
  const bench = await newBench(t, { toml: "limits.check_seconds = 2" });
  const critic = finds(
    aside("Nowhere", { file: "gone.sh" }),
    aside("Outside", { file: "../repo1/README.md", line: 1 }),
    aside("Beyond", { line: 4 }),
    aside("Passes", { repro: { command: "sh add.sh 1 0" } }),
    aside("Unfound", { repro: { command: "no-such-runner tests" } }),
    aside("Hangs", { repro: { command: "sleep 60" } }),
    aside("Unwritable", { repro: { ...REPRO, file: "double.sh/add.sh", command: "sh tests/double.sh" } }),
    aside("Fails", { repro: REPRO }),
  );
  const run = await bench.hotfix({ critic });
  assert.deepEqual(findingsOf(run, "issue", "evidence"), [
    ["Fails", "reproduced"],
    ...["Passes", "Unfound", "Hangs", "Unwritable"].map((issue) => [issue, "located"]),
    ...["Nowhere", "Outside", "Beyond"].map((issue) => [issue, "claimed"]),
  ]);
  assert.match(run.findings[0].reproOutput, /2 and 3 gave -1/);
  assert.equal(bench.worktree.git("status", "--porcelain"), "");
});

test("a repro is confined as a check is, and leaves nothing for the checks", sandboxed, async (t) => {
  const bench = await newBench(t);
  const litter = `echo exit 1 > tests/litter.sh; echo x > ${bench.worktree.path}/litter; echo x > $MUSTER_CHECKOUT/litter`;
  const repro = {
    ...REPRO,
    command: `(${litter}; cat ${world.musterHome}/token) 2>/dev/null; ${REPRO.command}`,
  };
  const run = await bench.run("iterative-review", {
    "review/correctness": finds({ repro }),
    fix: { writes: FIX },
  });
  assertOutcome(run, "passed");
  assertHas(run.findings[0], { evidence: "reproduced", state: "fixed" });
  assert.ok(!run.findings[0].reproOutput.includes(world.at(world.musterHome).read("token").trim()));
  assert.deepEqual([bench.worktree.exists("litter"), bench.repo.exists("litter")], [false, false]);
});

test("a fixer that weakens the test has fixed nothing, though the checks pass", async (t) => {
  const bench = await newBench(t);
  const run = await bench.run("iterative-review", {
    "review/correctness": finds({ repro: REPRO, confidence: 0.1 }),
    fix: [{ writes: { [REPRO.file]: "true\n" } }, { writes: { "add.sh": adder("$1 * $2") } }],
  });
  assertOutcome(run, "blocked", /survived two fixes/);
  assertHas(run.findings[0], { evidence: "reproduced", state: "open" });
  assert.match(run.findings[0].reproOutput, /gave 6/);
  assert.match(bench.turnsOf("fix")[1].prompt, /does not pass after the fix/);
});

test("a repro that only names a test of the task's is not passed by rewriting that test", async (t) => {
  const bench = await newBench(t, { checks: "", change: { ...BUG, [REPRO.file]: REPRO.test } });
  const run = await bench.run("iterative-review", {
    "review/correctness": finds({ repro: { command: REPRO.command } }),
    fix: { writes: { [REPRO.file]: "true\n" } },
  });
  assertHas(run.findings[0], { evidence: "reproduced", state: "open" });
  assertOutcome(run, "blocked");
});

test("a verifier's pass doesn't outweigh a repro that still fails", async (t) => {
  const bench = await newBench(t);
  const run = await bench.run("fresh-eyes", {
    "check/b": finds({ repro: REPRO }),
    "fix/b": [{ writes: { "add.sh": adder("$1 * $2") } }, { writes: FIX }],
  });
  assertOutcome(run, "passed");
  assertHas(run.findings[0], { state: "fixed", fixes: 2 });
  assert.equal(run.rounds, 4);
});

test("a finding follows its line through edits and a rename, and loses it when it goes", async (t) => {
  const bench = await newBench(t);
  await bench.hotfix({ critic: finds(aside("Unclear")) });
  const place = async (files) => {
    bench.worktree.write(files);
    const [{ file, line }] = (await bench.api("GET", "/tasks/1/findings")).findings;
    return [file, line];
  };
  const longer = `#!/bin/sh\n${BUG["add.sh"]}`;
  assert.deepEqual(await place({}), ["add.sh", 3]);
  assert.deepEqual(await place({ "add.sh": longer }), ["add.sh", 4]);
  assert.deepEqual(await place({ "add.sh": null, "sum.sh": longer }), ["sum.sh", 4]);
  assert.deepEqual(await place({ "sum.sh": null }), [null, null]);
});

test("a finding dismissed during a run is not fixed in a later round", async (t) => {
  const bench = await newBench(t);
  const fix = held();
  await bench.start("fresh-eyes", { "check/a": [finds({}), finds({}), finds({ line: 2 })], "fix/b": fix });
  const turn = await fix.turn;
  await bench.act("dismiss", { finding: 1, reason: "It is meant to subtract" });
  await report(turn, { outcomes: [{ findingId: 1, result: "declined", note: "Intended." }] });
  const run = await bench.wait();
  assertOutcome(run, "passed");
  assert.deepEqual(findingsOf(run, "state", "note"), [["dismissed", "It is meant to subtract"]]);
  assert.equal(bench.turnsOf("fix/b").length, 1);
});

test("a dismissal holds in later runs of any workflow, until it is taken back from the latest", async (t) => {
  const bench = await newBench(t);
  const critical = { severity: "critical" };
  const first = await bench.run("iterative-review", {
    "review/security": finds({ ...critical, impact: "high" }),
  });
  assertOutcome(first, "blocked");
  assertHas(await bench.repo.muster("workflow", "dismiss", first.id, 1, "-m", "Intended"), { open: 0 });

  const second = await bench.hotfix({ critic: finds(critical) });
  assertOutcome(second, "passed");
  assert.deepEqual(findingsOf(second, "state"), [["dismissed"]]);

  const undone = await bench.repo.muster("workflow", "undismiss", second.id, 1);
  assert.notEqual(undone.findings[0].state, "dismissed");
  assertOutcome(await bench.hotfix({ critic: finds(critical) }), "blocked", /BLOCK/);
});

test("a finding becomes one task, which has its repro and waits for the reviewed one", async (t) => {
  const bench = await newBench(t);
  const run = await bench.hotfix({ critic: finds({ severity: "medium", repro: REPRO }) });
  for (const _ of [1, 2]) {
    assertHas((await bench.repo.muster("workflow", "file", run.id, 1)).findings[0], { filedAs: 2 });
  }
  const filed = await bench.task(2);
  assertHas(filed, { title: "It subtracts where it should add", waitingFor: [1] });
  assert.ok(filed.description.includes(REPRO.test.trim()));
  assert.equal((await bench.api("GET", "/tasks")).tasks.length, 2);
  assert.match((await bench.repo.refusal("workflow", "file", run.id, 9)).message, /no finding 9/);
});
