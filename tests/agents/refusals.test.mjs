// What each provider's server really answers when it refuses, as each agent passes it on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { AGENTS, claude, codex, gemini } from "./support/agents.mjs";
import { createBench, handIn } from "./support/bench.mjs";
import { KEY } from "./support/model.mjs";

const HOUR = 3_600;

/** Starts a new task whose model plays `steps`, and gives it once its turn has ended with a problem. */
async function refusedTask({ repo, model }, agent, ...steps) {
  model.script(...steps);
  const { id } = await repo.muster("task", "add", "Retry uploads", "--agent", agent.name);
  await repo.muster("task", "start", id);
  const task = await until("the turn to end", async () => {
    const task = await repo.muster("task", "show", id);
    return task.run.problem && task;
  });
  // Or it would go on during a later script.
  if (task.run.resumeAt) await repo.muster("task", "stop", id);
  return task;
}

/** A limit that ends `hours` from now must be waited for until then, and for at most a minute more. */
async function assertWaits(bench, agent, hours, limit, words) {
  const resetsAt = Math.floor(Date.now() / 1000) + hours * HOUR;
  const { run, attention } = await refusedTask(bench, agent, limit(resetsAt));
  assert.deepEqual([run.state, run.problem.code, attention], ["queued", "rate_limited", null]);
  assert.match(run.problem.message, words);
  const late = run.resumeAt / 1000 - resetsAt;
  // The wait is counted from when the turn is over, which takes a few seconds.
  assert.ok(late >= 0 && late < 90, `it goes on ${late} s after the limit ends`);
}

/** The code, the run's state and the task's status. A fault in the set-up takes the first start back. */
const OUTCOMES = {
  signedOut: ["agent_not_signed_in", "failed", "pending"],
  limit: ["rate_limited", "queued", "in_progress"],
  overload: ["rate_limited", "queued", "in_progress"],
  unknownModel: ["unknown_model", "failed", "pending"],
  contextFull: ["context_full", "failed", "in_progress"],
  unpaid: ["agent_failed", "failed", "in_progress"],
};

for (const agent of AGENTS) {
  test(`each refusal that ${agent.title} passes on is known for what it is`, async (t) => {
    const bench = await createBench(t, agent);
    // OpenAI can also refuse after the answer has begun.
    const alsoInStream = agent === codex && process.env.MUSTER_ALL_AGENTS;
    for (const [name, refusal] of Object.entries(agent.api.REFUSALS)) {
      for (const step of alsoInStream ? [refusal, { ...refusal, inStream: true }] : [refusal]) {
        const { run, status } = await refusedTask(bench, agent, step);
        assert.deepEqual([run.problem.code, run.state, status], OUTCOMES[name], run.problem.message);
      }
    }
  });

  test(`an answer of ${agent.title}'s that reads like an error is no failure`, async (t) => {
    const text = "unexpected status 429 Too Many Requests: You've hit your usage limit. That was the bug.";
    const { run } = await refusedTask(await createBench(t, agent), agent, { text });
    assert.equal(run.state, "unfinished");
  });

  test(`after a full context, ${agent.title} begins a new conversation and keeps its work`, async (t) => {
    const { repo, model, work } = await createBench(t, agent);
    model.script(...agent.create("begun.txt", "Begun\n"), agent.api.REFUSALS.contextFull);
    await assert.rejects(work("task", "start", 1), /context_full/);

    const before = model.requests.length;
    model.script(...handIn(agent, "Done."));
    assert.equal((await work("task", "start", 1)).status, "completed");
    const { prompts, results } = model.requests[before];
    assert.deepEqual(results, [], "the old conversation was resumed");
    assert.match(prompts.join(), /Try thrice.*Work on it has begun/s);
    assert.equal((await repo.hunks(1))[0].added, "Begun\n");
  });
}

test("Claude Code waits for the end of a subscription's 5-hour, weekly and Opus limits", async (t) => {
  const env = { CLAUDE_CODE_OAUTH_TOKEN: KEY, TZ: "Asia/Kolkata" };
  const bench = await createBench(t, claude, { key: null, env });
  for (const [claim, hours, words] of [
    ["five_hour", 3, /You've hit your 5-hour limit/],
    ["seven_day", 5 * 24, /You've hit your weekly limit/],
    ["seven_day_opus", 20, /You've hit your Opus limit/],
  ]) {
    await assertWaits(bench, claude, hours, (resetsAt) => claude.api.planLimit(claim, resetsAt), words);
  }
});

test("a limit in the middle of Claude Code's turn is waited for to the second", async (t) => {
  const bench = await createBench(t, claude, { key: null, env: { CLAUDE_CODE_OAUTH_TOKEN: KEY } });
  // At the start of a minute, so that the time in the message would give a minute more.
  const resetsAt = (Math.floor(Date.now() / 60_000) + 120) * 60;
  const steps = [...claude.create("begun.txt", "Begun\n"), claude.api.planLimit("five_hour", resetsAt)];
  const late = (await refusedTask(bench, claude, ...steps)).run.resumeAt / 1000 - resetsAt;
  assert.ok(late >= 0 && late < 30, `it goes on ${late} s after the limit ends`);
});

test("Codex waits for the end of a plan's limit, today or on a later day", async (t) => {
  const bench = await createBench(t, codex, { env: { TZ: "America/Denver" } });
  for (const hours of [1, 4 * 24]) {
    await assertWaits(bench, codex, hours, codex.api.planLimit, /hit your usage limit/);
  }
});

test("a Codex turn that fails in words that Muster has never seen is a failure", async (t) => {
  const refusal = {
    status: 400,
    inStream: true,
    body: { error: { code: "invalid_prompt", message: "Nope." } },
  };
  const steps = [codex.mcp("muster", "task_get", { taskId: 1 }), refusal];
  const { run } = await refusedTask(await createBench(t, codex), codex, ...steps);
  assert.deepEqual([run.state, run.problem.message], ["failed", "Codex failed: Nope."]);
});

test("Gemini CLI's own stop before a full context is known", {
  skip: !AGENTS.includes(gemini),
}, async (t) => {
  const step = { ...gemini.mcp("muster", "task_get", { taskId: 1 }), tokens: 1_048_570 };
  const { run } = await refusedTask(await createBench(t, gemini), gemini, step);
  assert.equal(run.problem.code, "context_full", run.problem.message);
});
