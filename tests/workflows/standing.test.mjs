// What a run says of its task now: on the card, in its report and on the command line.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import { BUG, FIX, finds } from "../support/workflow-sample.mjs";
import { assertOutcome, findingsOf, report, workflowWorld } from "../support/workflows.mjs";

const { world, newBench } = workflowWorld();

const CRITICAL = { severity: "critical" };
const REQUIRED = 'workflow.required = ["code-production"]\n';

const printed = async (bench, ...args) => (await bench.repo.run(...args)).stdout;
const reportOf = (bench) => printed(bench, "workflow", "report", bench.id);
const shown = (bench) => bench.api("GET", `/runs/${bench.id}`);

/** Sets columns of the stored run, while no engine runs. */
async function rewrite(bench, assignments) {
  await world.muster("stop");
  execFileSync("sqlite3", [
    `${world.musterHome}/muster.db`,
    `UPDATE runs SET ${assignments} WHERE id = ${bench.id}`,
  ]);
  await bench.reconnect();
}

test("an owed workflow is on the card, and an overridden BLOCK is nowhere a plain pass", async (t) => {
  const bench = await newBench(t, { toml: REQUIRED });
  assert.deepEqual((await bench.api("GET", "/tasks")).tasks[0].owedWorkflows, ["code-production"]);
  assert.match(await printed(bench, "task", "show", 1), /Next: muster workflow run code-production 1/);

  await bench.hotfix({ critic: finds(CRITICAL) });
  await bench.answer("override", "Wanted");
  const task = await bench.task();
  assertHas(task, { owedWorkflows: [], workflowRisks: 1 });
  assertHas(task.workflow, { overridden: true, risks: 1 });
  for (const command of [
    ["workflow", "show", bench.id],
    ["workflow", "report", bench.id],
    ["workflow", "runs", "--markdown"],
    ["workflow", "list", "--task", 1],
    ["task", "show", 1],
  ]) {
    const text = await printed(bench, ...command);
    assert.match(text, /overridden/, command.join(" "));
    assert.doesNotMatch(
      text,
      /Every gate|has passed|production passed|\*\*passed|(?<!Muster )\| passed \|/,
      text,
    );
  }

  await rewrite(
    bench,
    `glance = json_remove(json_set(glance, '$.reason', 'Every gate was passed.'), '$.risks', '$.overridden'),
     progress = json_set(progress, '$.ending.reason', 'Every gate was passed.')`,
  );
  assertHas((await bench.api("GET", "/runs")).runs[0], { overridden: true, reason: task.workflow.reason });
});

test("the merge is not recommended while the audit fails, or once a file is edited", async (t) => {
  const bench = await newBench(t, { change: { "add.sh": `${FIX["add.sh"]}# \u202e hidden\n` } });
  assertHas(await bench.hotfix(), {
    outcome: "passed",
    recommendsMerge: false,
    objection: "the audit fails",
  });
  assert.match(await reportOf(bench), /recommendation: not green, as the audit fails/);

  const [failure] = (await bench.api("GET", "/tasks/1/audit")).findings;
  await bench.api("PUT", `/tasks/1/waivers/${failure.id}`, { reason: "It is a sample" });
  assert.match(await reportOf(bench), /recommendation: green/);

  bench.worktree.write(BUG);
  assertHas(await shown(bench), { recommendsMerge: false, stale: true });
  assert.match(await reportOf(bench), /passed, out of date.*not green, as the task's files have changed/s);
  assert.match(await printed(bench, "workflow", "runs", "--markdown"), /passed, out of date/);
  assert.equal((await bench.repo.run("workflow", "show", bench.id, "--wait")).status, 1);
});

test("a dismissal changes the reason everywhere, and taking it back voids a pass that rested on it", async (t) => {
  const bench = await newBench(t, { toml: REQUIRED });
  const first = await bench.run("iterative-review", {
    "review/security": finds({ ...CRITICAL, impact: "high" }),
  });
  await bench.act("dismiss", { finding: 1 });
  assert.match((await bench.task()).workflow.reason, /since dismissed finding 1/);
  for (const text of [await reportOf(bench), world.at(first.folder).read("report.md")]) {
    assert.match(text, /Rounds: 1 of 8.*0 fixed, 1 skipped, 0 left.*No finding stands/s);
    assert.doesNotMatch(text, /unfixed/);
  }

  bench.worktree.write({ "add.sh": `${"# More.\n".repeat(9)}${BUG["add.sh"]}` });
  const other = { ...CRITICAL, issue: "It subtracts where it should multiply", line: 12 };
  const second = await bench.hotfix({ critic: finds({ ...CRITICAL, line: 12 }, other) });
  assert.match(bench.turnsOf("critic")[0].prompt, /has dismissed.*It subtracts where it should add/s);
  assert.deepEqual(findingsOf(second, "state"), [["dismissed"], ["open"]]);
  await bench.act("dismiss", { finding: 2 });
  assertHas(await bench.answer("retry"), { outcome: "passed", recommendsMerge: true });

  assertHas(await bench.act("undismiss", { finding: 1 }), { open: 1, recommendsMerge: false });
  assertHas(await bench.task(), { owedWorkflows: ["code-production"], workflowRisks: 2 });
  assert.match((await bench.api("GET", `/runs/${first.id}`)).reason, /left unfixed/);
});

test("an edit during a BLOCK is judged, and one behind the last gate gets no note of a pass", async (t) => {
  const bench = await newBench(t);
  await bench.hotfix({ critic: finds(CRITICAL) });
  bench.worktree.write(FIX);
  const security = (turn) => {
    bench.worktree.write({ "more.sh": "echo unseen\n" });
    return report(turn);
  };
  bench.script({ security });
  assertHas(await bench.answer("override", "I have fixed it"), {
    revision: 2,
    overridden: false,
    stale: true,
  });
  assert.deepEqual(bench.played, ["critic", "critic", "security"]);
  const note = (await bench.task()).comments.at(-1);
  assert.match(note.text, /no gate has seen revision 3.*ended on revision 2/s);
  assert.equal(note.revision, 2);
});

test("a fixed finding stays beside the lines that fixed it", async (t) => {
  const bench = await newBench(t);
  const writes = { "add.sh": `#!/bin/sh\n${FIX["add.sh"]}` };
  await bench.run("iterative-review", { "review/correctness": finds({}), fix: { writes } });
  assertHas((await bench.api("GET", "/tasks/1/findings")).findings[0], { file: "add.sh", line: 4 });
  assert.match(await printed(bench, "diff", 1), /1 high add\.sh:4 .*fixed · correctness, from correctness/);
});

test("a run that was stored with its findings numbered otherwise is kept, and takes no override", async (t) => {
  const bench = await newBench(t);
  await bench.hotfix({ critic: finds(CRITICAL, { ...CRITICAL, issue: "It overflows" }) });
  await rewrite(bench, "progress = json_remove(progress, '$.findings[1]', '$.question.findings[1]')");
  const run = await bench.answer("override", "The one that I was shown is wanted");
  assertOutcome(run, "blocked", /rules have changed/);
  assert.deepEqual([run.question, findingsOf(run, "id", "state")], [null, [[1, "open"]]]);
  assertOutcome(await bench.hotfix(), "passed");
});
