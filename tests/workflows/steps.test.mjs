// One step's agent misbehaves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { needsSandbox } from "../support/prerequisites.mjs";
import { assertHas } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { BUG, CHECKS, finding, finds, REPRO } from "../support/workflow-sample.mjs";
import { assertOutcome, crash, held, report, silence, workflowWorld } from "../support/workflows.mjs";

const { world, newBench } = workflowWorld();
const sandboxed = await needsSandbox(world);
const UNSANDBOXED = "sandbox.enabled = false\n";

test("a crashed step gets one retry in a new process, which is told why", async (t) => {
  const bench = await newBench(t);
  const run = await bench.hotfix({ critic: crash });
  assertOutcome(run, "passed");
  assert.deepEqual(bench.played, ["critic", "critic", "security"]);
  const [first, second] = bench.turns;
  assert.notEqual(first.worktree.path, second.worktree.path);
  assert.ok(second.prompt.includes(run.steps.find(({ name }) => name === "critic").failures[0]));
});

test("a step waits out rate limits, which don't use up its retry", async (t) => {
  const bench = await newBench(t);
  const limited = (turn) => turn.fail("429 Too Many Requests. Try again in 50ms.");
  assertOutcome(await bench.hotfix({ critic: [limited, limited, crash] }), "passed");
  assert.deepEqual(bench.played, ["critic", "critic", "critic", "critic", "security"]);
});

test("a reviewer that says all is well, but files no report, fails the run", async (t) => {
  const bench = await newBench(t);
  const chat = (turn) => {
    turn.say("APPROVE: no findings.");
    turn.end();
  };
  const run = await bench.hotfix({ critic: [silence, chat] });
  assertOutcome(run, "failed", /critic.*failed twice.*report/s);
  assertHas(run, { recommendsMerge: false });
  assert.deepEqual(bench.played, ["critic", "critic"]);
  const log = await bench.repo.run("workflow", "log", run.id, run.steps.at(-1).key);
  assert.match(log.stdout, /APPROVE: no findings/);

  assertOutcome(await bench.resume(), "passed");
  assert.deepEqual(bench.played.slice(2), ["critic", "security"]);
});

test("a malformed report is refused with what to mend, and only the first good one counts", async (t) => {
  const bench = await newBench(t);
  const summary = "Read it.";
  const malformed = [
    [{ summary }, /`findings` is missing/],
    [{ findings: [] }, /summary/],
    [{ summary, findings: "none" }, /findings|sequence/],
    [{ summary, ...finds({ severity: "blocker" }) }, /critical.*high.*medium.*low/],
    [{ summary, ...finds({ confidence: 90 }) }, /from 0 to 1/],
    [{ summary, ...finds({}, { why: " " }) }, /finding 2.*`why`/],
    [{ summary, ...finds({ repro: { ...REPRO, file: "../add.sh" } }) }, /repro's `file`/],
    [{ summary, ...finds({ repro: { ...REPRO, file: ".git/config" } }) }, /repro's `file`/],
    [{ summary, ...finds({ repro: { ...REPRO, file: "./add.sh" } }) }, /repro/],
  ];
  const critic = async (turn) => {
    for (const [input, advice] of malformed) assert.match(await turn.refusal("report_submit", input), advice);
    await turn.call("report_submit", { summary, ...finds({ severity: "critical" }) });
    assert.match(await turn.refusal("report_submit", { summary, findings: [] }), /reported already/);
    turn.end();
  };
  const run = await bench.hotfix({ critic });
  assertOutcome(run, "blocked", /BLOCK/);
  assertHas(run.findings[0], finding({ severity: "critical" }));
  assert.deepEqual(bench.played, ["critic"]);
});

test("a report stands although its agent then crashes", async (t) => {
  const bench = await newBench(t);
  const critic = async (turn) => {
    await turn.call("report_submit", { summary: "Bad.", ...finds({ severity: "critical" }) });
    crash(turn);
  };
  assertOutcome(await bench.hotfix({ critic }), "blocked", /BLOCK/);
  assert.deepEqual(bench.played, ["critic"]);
});

test("a step that hangs is ended at its deadline, and a longer one holds when the run resumes", async (t) => {
  const bench = await newBench(t, { toml: "workflow.step_seconds = 2" });
  const run = await bench.hotfix({ critic: [held(), held()] });
  assertOutcome(run, "failed", /2 s/);
  await Promise.all(bench.turns.map((turn) => turn.run.ended));

  await bench.configure(`${CHECKS}workflow.step_seconds = 60`);
  const slow = (turn) => pause(2500).then(() => report(turn));
  bench.script({ critic: slow });
  const resumed = await bench.resume();
  assertOutcome(resumed, "passed");
  assert.deepEqual(resumed.steps.find(({ name }) => name === "critic").failures, []);
});

test("a step's request for permission reaches the person, and ends the wait", async (t) => {
  const bench = await newBench(t);
  const critic = held();
  await bench.start("code-production", { critic }, { hotfix: true });
  const answer = (await critic.turn).askToUse("make fuzz");
  const { status, stdout } = await bench.repo.run("workflow", "show", bench.id, "--wait");
  assert.equal(status, 1);
  assert.match(stdout, /Next: muster permission list 1/);
  assertHas(await bench.task(), { attention: "permission" });
  await bench.repo.muster("permission", "allow", 1);
  assert.equal(await answer, "allow_once");
  await report(await critic.turn);
  assertOutcome(await bench.wait(), "passed");
});

test("a reviewer's commands run unasked in the sandbox", sandboxed, async (t) => {
  const bench = await newBench(t);
  const critic = async (turn) => {
    assert.equal(await turn.ask("make fuzz"), "allow_once");
    await report(turn);
  };
  assertOutcome(await bench.hotfix({ critic }), "passed");
});

for (const [where, toml] of Object.entries({ "in the sandbox": "", "with no sandbox": UNSANDBOXED })) {
  test(`${where}, a killed worker's batch goes on one at a time`, async (t) => {
    const bench = await newBench(t, { toml: `${toml}workflow.concurrency = 2` });
    const [victim, survivor] = [held(), held()];
    let most = 0;
    const count = async (turn) => {
      most = Math.max(most, (await bench.api("GET", `/runs/${bench.id}`)).live.length);
      await report(turn);
    };
    await bench.start("iterative-review", {
      "review/correctness": [victim, count],
      "review/security": survivor,
      ...Object.fromEntries(["performance", "reliability", "quality"].map((it) => [`review/${it}`, count])),
    });
    await survivor.turn;
    void (await victim.turn).shell("kill -KILL $PPID");
    await until("the death to be seen", async () => {
      return (await bench.api("GET", `/runs/${bench.id}`)).steps[0].failures.length;
    });
    await report(await survivor.turn);
    assertOutcome(await bench.wait(), "passed");
    assert.deepEqual([bench.turns.length, most], [6, 1]);
  });

  test(`${where}, what a reviewer writes reaches neither the task nor the next reviewer`, async (t) => {
    const bench = await newBench(t, { toml });
    const before = await bench.api("GET", "/tasks/1/revisions");
    const critic = async (turn) => {
      await turn.shell("echo scribble > add.sh; echo scribble > notes.txt; rm double.sh");
      await report(turn);
    };
    const security = async (turn) => {
      assert.equal((await turn.shell("cat add.sh notes.txt 2>/dev/null")).output, BUG["add.sh"]);
      await report(turn);
    };
    assertOutcome(await bench.hotfix({ critic, security }), "passed");
    assert.equal(bench.worktree.git("status", "--porcelain"), "");
    assert.equal(bench.worktree.read("add.sh"), BUG["add.sh"]);
    assert.deepEqual(await bench.api("GET", "/tasks/1/revisions"), before);
    assert.deepEqual(
      bench.turns.filter(({ worktree }) => worktree.exists()),
      [],
    );
  });
}

test("research that edits its copy fails its gate, and is told so", async (t) => {
  const bench = await newBench(t, { toml: UNSANDBOXED });
  const run = await bench.run("code-production", { research: { writes: { "double.sh": "exit\n" } } });
  assertOutcome(run, "passed");
  assert.deepEqual(bench.played, ["research", "research", "design", "critic", "security"]);
  assert.match(bench.turns[1].prompt, /Research changed files/);
});

test("each role gets its own agent, and a project's prompt can't leave the report out", async (t) => {
  const bench = await newBench(t, { files: { ".muster/prompts/code-production/critic.md": "Be brief.\n" } });
  const other = await bench.addAgent(t);
  const roles = ["research", "design", "implement", "security"].map(
    (role) => `workflow.roles.${role}.agent = "${bench.agent}"\n`,
  );
  await bench.configure(`${CHECKS}${roles.join("")}workflow.roles.critic.agent = "${other}"`);
  assertOutcome(await bench.hotfix({}, { agent: undefined }), "passed");
  const [critic, security] = bench.turns;
  assert.deepEqual([critic.agent, security.agent], [other, bench.agent]);
  assert.match(critic.prompt, /^Be brief\..*report_submit/s);
  assertHas(critic.env, { MUSTER_STEP: "critic", MUSTER_ROLE: "critic", MUSTER_ROUND: "1" });
});
