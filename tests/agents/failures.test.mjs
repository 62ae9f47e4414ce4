import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { AGENTS, codex, opencode } from "./support/agents.mjs";
import { createBench, diagnosis, handIn } from "./support/bench.mjs";

const traces = (repo) => [
  repo.git("branch", "--list"),
  repo.git("worktree", "list"),
  repo.git("status", "-s"),
];

/** Starts task 1, which must fail and leave all as it was. */
async function failedStart({ repo, model }, ...flags) {
  const before = traces(repo);
  const error = await repo.refusal("task", "start", 1, "--wait", ...flags);
  const task = await repo.muster("task", "show", 1);
  assert.deepEqual([task.status, task.worktree, task.branch], ["pending", null, null]);
  assert.deepEqual(traces(repo), before);
  assert.deepEqual([model.requests, model.otherHosts], [[], []]);
  return error;
}

for (const agent of AGENTS) {
  test(`without ${agent.title} installed, starting says how to install it and changes nothing`, async (t) => {
    const bench = await createBench(t, agent, { installed: false });
    const error = await failedStart(bench);
    assert.deepEqual(await diagnosis(bench, agent), error);
    assert.equal(error.code, "agent_not_installed");
    assert.match(error.message, new RegExp(`${agent.title} is not installed`));
    assert.match(error.hint, new RegExp(`npm install -g ${agent.package}`));
  });

  for (const [state, key] of [
    ["signed out", null],
    ["given a wrong key", "another-made-up-key"],
  ]) {
    test(`with ${agent.title} ${state}, starting says how to sign in and changes nothing`, async (t) => {
      const bench = await createBench(t, agent, { key });
      const error = await failedStart(bench);
      assert.equal(error.code, "agent_not_signed_in");
      assert.match(error.message, new RegExp(`${agent.title} is not signed in`));
      assert.ok(error.hint.includes(`\`${agent.signIn}\``), error.hint);
      // Only a prompt shows that a key is wrong, or that OpenCode has none.
      if (!key && agent !== opencode) assert.equal((await diagnosis(bench, agent)).code, error.code);
    });
  }

  test(`a model that ${agent.title} lacks is refused with those that it has`, async (t) => {
    const error = await failedStart(await createBench(t, agent), "--model", "no-such-model");
    assert.equal(error.code, "unknown_model");
    assert.ok(error.message.includes(agent.otherModel), error.message);
  });

  test(`when its model's server fails, ${agent.title}'s work is kept and the card has the cause`, async (t) => {
    const { repo, model, work } = await createBench(t, agent);
    model.script(...agent.create("begun.txt", "Begun\n"), {
      status: 400,
      message: "The prompt is malformed",
    });
    await assert.rejects(work("task", "start", 1), /The prompt is malformed/);

    const refused = await repo.muster("task", "show", 1);
    assert.deepEqual(
      [refused.status, refused.attention, refused.run.state],
      ["in_progress", "agent", "failed"],
    );
    assert.match(refused.run.problem.message, /^[^{]*The prompt is malformed$/);
    assert.deepEqual(
      (await repo.hunks(1)).map(({ added }) => added),
      ["Begun\n"],
    );

    model.script({ status: 500, message: "The disk is on fire" });
    const error = await repo.refusal("task", "start", 1, "--wait");
    assert.deepEqual((await repo.muster("task", "show", 1)).run.problem, error);
    assert.equal(error.code, "agent_failed");
    // Codex has words of its own for every 500.
    assert.match(error.message, agent === codex ? /high demand/ : /The disk is on fire/);
  });

  test(`${agent.title} waits out a rate limit and goes on by itself`, async (t) => {
    const { repo, model } = await createBench(t, agent);
    // Codex passes on the words of a limit only if they come in the stream.
    const message = "Rate limit reached. Please try again in 2s.";
    model.script({ status: 429, message, inStream: agent === codex });
    await repo.muster("task", "start", 1);

    const run = await until("the wait", async () => {
      const { run } = await repo.muster("task", "show", 1);
      return run.problem && run;
    });
    model.script(...handIn(agent, "Nothing to do."));
    assert.deepEqual([run.state, run.problem.code], ["queued", "rate_limited"]);
    assert.ok(run.problem.message.includes(message), run.problem.message);
    assert.ok(run.resumeAt > 0 && run.resumeAt <= Date.now() + 2_000, "the wait is not the server's");
    await until(
      "the task to be done",
      async () => (await repo.muster("task", "show", 1)).status === "completed",
    );
    assert.match(model.requests.at(-1).prompts.join(), /Try thrice/);
  });
}
