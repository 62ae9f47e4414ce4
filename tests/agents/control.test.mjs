// What the person can do to a running agent.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { AGENTS, gemini } from "./support/agents.mjs";
import { asked, createBench, handIn } from "./support/bench.mjs";
import { agentLog } from "./support/log.mjs";

/** Every live process, as `{pid, parent, command}`. The ids that a sandboxed one sees are not these. */
function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,state=,args="], { encoding: "utf8" });
  const rows = table.trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command: words.join(" "),
    }));
}

function descendants(ancestor, all = processes()) {
  const children = all.filter(({ parent }) => parent === ancestor);
  return children.flatMap(({ pid }) => [pid, ...descendants(pid, all)]);
}

for (const agent of AGENTS) {
  test(`${agent.title} runs the command that is allowed, and not the one that is denied`, async (t) => {
    const files = { "mark.sh": 'echo "$MUSTER_TASK" > "$1"; echo "marked $1"; exit 3\n' };
    const { repo, model } = await createBench(t, agent, { files });
    model.script(agent.shell("sh mark.sh allowed"), agent.shell("sh mark.sh denied"), { text: "Very well." });

    const first = await repo.muster("task", "start", 1, "--permissions", "ask", "--wait");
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
    assert.match(ran.output, /^marked allowed$/m);
    // Gemini CLI tells only its model how a command ended.
    if (agent !== gemini) assert.deepEqual([ran.status, /^Exit code 3$/m.test(ran.output)], ["failed", true]);
  });

  test(`stopping ${agent.title} leaves no process, and a follow-up continues the conversation`, async (t) => {
    // The first job loses its parent, as a development server started in the background does.
    const server = `sleep 300.${process.pid}`;
    const files = { "serve.sh": `(${server} &); ${server}\n` };
    const { repo, model, work } = await createBench(t, agent, { files });
    model.script(...agent.create("begun.txt", "Begun\n"), agent.shell("sh serve.sh"));
    const worktree = repo.at(
      (await repo.muster("task", "start", 1, "--permissions", "ask", "--wait")).worktree,
    );
    await repo.muster("permission", "allow", 1, "--wait");
    await repo.muster("permission", "allow", 1);

    const servers = () => processes().flatMap(({ pid, command }) => (command === server ? pid : []));
    await until("the command to start", () => servers().length === 2);
    const started = [...descendants((await repo.muster("status")).pid), ...servers()];

    const stopped = await repo.muster("task", "stop", 1);
    assert.deepEqual([stopped.status, stopped.run.state], ["in_progress", "stopped"]);
    await until("every process to end", () => !processes().some(({ pid }) => started.includes(pid)), 5_000);
    assert.equal(worktree.read("begun.txt"), "Begun\n");
    assert.equal((await agentLog(repo)).calls.at(-1).status, "failed");
    await repo.muster("task", "edit", 1, "--permissions", "inherit");

    model.script(...agent.create("ended.txt", "Ended\n"), ...handIn(agent, "No server. Not tested."));
    const secondTurn = model.requests.length;
    const done = await work("task", "follow-up", 1, "Do without the server.");
    assert.equal(done.status, "completed");
    assert.equal(worktree.read("ended.txt"), "Ended\n");
    const { prompts, results } = model.requests[secondTurn];
    assert.match(prompts.at(-1), /Do without the server\./);
    assert.match(prompts.slice(0, -1).join(), /Try thrice\./, "the first prompt was forgotten");
    assert.equal(results[0], model.requests[1].results[0], "the first edit was forgotten");
  });

  test(`the model and effort that are picked for ${agent.title} hold in later turns too`, async (t) => {
    const { repo, model } = await createBench(t, agent);
    const { models, efforts } = await repo.muster("agent", "models", agent.name, "--model", agent.otherModel);
    assert.equal(models.find(({ id }) => id === agent.otherModel).default, false);
    assert.equal(efforts.find(({ id }) => id === "high")?.id, agent.effort);

    const effort = agent.effort ? ["--effort", agent.effort] : [];
    await repo.muster("task", "start", 1, "--model", agent.otherModel, ...effort, "--wait");
    await repo.muster("stop");
    await repo.muster("task", "follow-up", 1, "Go on.", "--wait");
    assert.equal(model.requests.length, 2);
    for (const request of model.requests) {
      assert.ok(request.model.includes(agent.otherModel.split("/").at(-1)), request.model);
      if (agent.effort) assert.equal(request.effort, agent.effort);
    }
  });
}
