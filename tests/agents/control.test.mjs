// What the person can do to a running agent.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { AGENTS, claude } from "./support/agents.mjs";
import { createBench, handIn } from "./support/bench.mjs";
import { agentLog } from "./support/log.mjs";

/** Every live process, as `{pid, parent}`. */
function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,state="], { encoding: "utf8" });
  const rows = table.trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

function descendants(ancestor, all = processes()) {
  const children = all.filter(({ parent }) => parent === ancestor);
  return children.flatMap(({ pid }) => [pid, ...descendants(pid, all)]);
}

const asked = (task) => task.run.permissions.map(({ detail }) => detail);

for (const agent of AGENTS) {
  test(`${agent.title} runs the command that is allowed, and not the one that is denied`, async (t) => {
    const files = { "mark.sh": 'echo "$MUSTER_TASK" > "$1"; echo "marked $1"; exit 3\n' };
    const { repo, model } = await createBench(t, agent, { files });
    model.script(agent.shell("sh mark.sh allowed"), agent.shell("sh mark.sh denied"), { text: "Very well." });

    const first = await repo.muster("task", "start", 1, "--wait");
    const worktree = repo.at(first.worktree);
    assert.deepEqual([first.attention, asked(first)], ["permission", ["sh mark.sh allowed"]]);
    assert.equal(worktree.exists("allowed"), false);

    const second = await repo.muster("permission", "allow", 1, "--wait");
    assert.deepEqual(asked(second), ["sh mark.sh denied"]);
    assert.equal(worktree.read("allowed"), "1\n");

    const ended = await repo.muster("permission", "deny", 1, "--wait");
    assert.deepEqual([ended.run.state, ended.attention, asked(ended)], ["unfinished", "agent", []]);
    assert.equal(worktree.exists("denied"), false);

    const log = await agentLog(repo);
    assert.deepEqual(
      log.of("permission").map(({ title, allowed }) => [title, allowed]),
      [
        ["sh mark.sh allowed", true],
        ["sh mark.sh denied", false],
      ],
    );
    const [ran] = log.calls;
    assert.equal(ran.status, "failed");
    assert.deepEqual(ran.output.split("\n").sort(), ["Exit code 3", "marked allowed"]);
  });

  test(`stopping ${agent.title} leaves no process, and a follow-up continues the conversation`, async (t) => {
    // The first job loses its parent, as a development server started in the background does.
    const files = { "serve.sh": "(sleep 300 & echo $! > stray.pid); echo $$ > shell.pid; sleep 300\n" };
    const { repo, model, work } = await createBench(t, agent, { files });
    model.script(...agent.create("begun.txt", "Begun\n"), agent.shell("sh serve.sh"));
    const worktree = repo.at((await work("task", "start", 1)).worktree);
    await repo.muster("permission", "allow", 1);

    const pidIn = (file) => worktree.exists(file) && Number(worktree.read(file));
    const shell = await until("the command to start", () => pidIn("shell.pid"));
    const started = [...descendants((await repo.muster("status")).pid), pidIn("stray.pid")];
    assert.ok(started.includes(shell));

    const stopped = await repo.muster("task", "stop", 1);
    assert.deepEqual([stopped.status, stopped.run.state], ["in_progress", "stopped"]);
    await until("every process to end", () => !processes().some(({ pid }) => started.includes(pid)), 5_000);
    assert.equal(worktree.read("begun.txt"), "Begun\n");
    assert.equal((await agentLog(repo)).calls.at(-1).status, "failed");

    model.script(...agent.create("ended.txt", "Ended\n"), ...handIn(agent, "No server. Not tested."));
    const secondTurn = model.requests.length;
    const done = await work("task", "follow-up", 1, "Do without the server.");
    assert.equal(done.status, "completed");
    assert.equal(worktree.read("ended.txt"), "Ended\n");
    const { prompts } = model.requests[secondTurn];
    assert.match(prompts.at(-1), /Do without the server\./);
    assert.ok(prompts.includes(model.requests[0].prompts.at(-1)), "the first turn was forgotten");
  });

  test(`the model that is picked for ${agent.title} gets the requests, in later turns too`, async (t) => {
    const { repo, model } = await createBench(t, agent);
    const { models } = await repo.muster("agent", "models", agent.name);
    assert.equal(models.find(({ id }) => id === agent.otherModel).default, false);

    await repo.muster("task", "start", 1, "--model", agent.otherModel, "--wait");
    await repo.muster("stop");
    await repo.muster("task", "follow-up", 1, "Go on.", "--wait");
    assert.equal(model.requests.length, 2);
    for (const request of model.requests) assert.ok(request.model.includes(agent.otherModel), request.model);
  });
}

// Codex's own sandbox lets it write anywhere in the temporary folder, where a test's world is.
test("Claude Code has to ask before it writes outside its worktree", async (t) => {
  const { repo, model } = await createBench(t, claude);
  const outside = `${repo.path}/notes.txt`;
  model.script(...claude.create(outside, "Mine now\n"));

  const waiting = await repo.muster("task", "start", 1, "--wait");
  assert.deepEqual(asked(waiting), [`${outside}\n+Mine now`]);
  await repo.muster("permission", "deny", 1, "--wait");
  assert.equal(repo.exists("notes.txt"), false);
  assert.match(model.requests.at(-1).results[0], /refused permission/);
});
