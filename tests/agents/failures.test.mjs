import assert from "node:assert/strict";
import { test } from "node:test";
import { AGENTS } from "./support/agents.mjs";
import { createBench } from "./support/bench.mjs";
import { agentLog } from "./support/log.mjs";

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
    const error = await failedStart(await createBench(t, agent, { installed: false }));
    assert.equal(error.code, "agent_not_installed");
    assert.match(error.message, new RegExp(`${agent.title} is not installed`));
    assert.match(error.hint, new RegExp(`npm install -g @agentclientprotocol/${agent.program}`));
  });

  for (const [state, key] of [
    ["signed out", null],
    ["given a wrong key", "another-made-up-key"],
  ]) {
    test(`with ${agent.title} ${state}, starting says how to sign in and changes nothing`, async (t) => {
      const error = await failedStart(await createBench(t, agent, { key }));
      assert.equal(error.code, "agent_not_signed_in");
      assert.match(error.message, new RegExp(`${agent.title} is not signed in`));
      assert.match(error.hint, new RegExp(`${agent.program} .*login`));
    });
  }

  test(`a model that ${agent.title} lacks is refused with those that it has`, async (t) => {
    const error = await failedStart(await createBench(t, agent), "--model", "no-such-model");
    assert.equal(error.code, "unknown_model");
    assert.ok(error.message.includes(agent.otherModel), error.message);
  });

  test(`when the model's server fails, ${agent.title}'s work is kept and the log has the cause`, async (t) => {
    const { repo, model, work } = await createBench(t, agent);
    model.script(...agent.create("begun.txt", "Begun\n"), { text: "I have begun." });
    await work("task", "start", 1);
    model.script({ status: 400, message: "The quota is used up" });
    await repo.run("task", "follow-up", 1, "Go on.", "--wait");

    const task = await repo.muster("task", "show", 1);
    assert.deepEqual([task.status, task.attention], ["in_progress", "agent"]);
    assert.equal(repo.at(task.worktree).read("begun.txt"), "Begun\n");
    // Claude Code fails the turn. Codex ends it as usual, with the error as its last message.
    const log = await agentLog(repo);
    assert.match(log.of("end").at(-1).problem?.message ?? log.said, /The quota is used up/);
  });
}
