import assert from "node:assert/strict";
import { test } from "node:test";
import { AGENTS } from "./support/agents.mjs";
import { createBench, handIn } from "./support/bench.mjs";
import { agentLog } from "./support/log.mjs";

const config = (retries, timeout) => `retries = ${retries}\nname = "café"\ntimeout = ${timeout}\n`;

for (const agent of AGENTS) {
  test(`${agent.title} does a task, is told what was rejected, and only what was approved merges`, async (t) => {
    const { repo, model, work } = await createBench(t, agent, { files: { "config.toml": config(0, 25) } });
    const before = repo.git("rev-parse", "main");

    model.script(
      ...agent.replaceLine("config.toml", "retries = 0", "retries = 3"),
      ...agent.replaceLine("config.toml", "timeout = 25", "timeout = 120"),
      ...agent.create("docs/retries.md", "Uploads are retried.\n"),
      ...handIn(agent, "Three retries. Not tested."),
    );
    const done = await work("task", "start", 1);
    const worktree = repo.at(done.worktree);
    assert.deepEqual([done.status, done.run.state], ["completed", "idle"]);
    assert.equal(worktree.read("config.toml"), config(3, 120));
    assert.equal(repo.git("status", "--porcelain"), "");

    const [first] = model.requests;
    assert.match(first.prompts.at(-1), /Retry uploads.*Try thrice\..*task_complete/s);
    assert.ok(first.tools.includes("task_complete"), "the model was not shown the board's tools");
    const { comments } = await repo.muster("task", "show", 1);
    assert.deepEqual(
      comments.map(({ text, kind }) => [text, kind]),
      [["Three retries. Not tested.", "result"]],
    );

    const log = await agentLog(repo);
    assert.deepEqual(log.of("notice"), []);
    assert.equal(log.said, "The task is complete.");
    assert.equal(
      log.calls.find(({ kind }) => kind === "edit").input,
      "config.toml\n-retries = 0\n+retries = 3",
    );
    assert.equal(JSON.parse(log.calls.find(({ title }) => title === "Complete the task").output).id, 1);
    assert.deepEqual(new Set(log.calls.map(({ status }) => status)), new Set(["completed"]));

    const timeout = (await repo.hunks(1)).find(({ added }) => added === "timeout = 120\n");
    await repo.muster("hunk", "reject", 1, timeout.id, "-m", "The load balancer gives up at 30");
    await repo.muster("hunk", "accept", 1, "--rest");
    model.script(
      ...agent.replaceLine("docs/retries.md", "Uploads are retried.", "Uploads are retried three times."),
      ...handIn(agent, "The docs give the number. Not tested."),
    );
    const secondTurn = model.requests.length;
    const reworked = await work("review", "request-changes", 1, "-m", "Say how often.");
    assert.equal(reworked.column, "review");

    const prompt = model.requests[secondTurn].prompts.at(-1);
    assert.match(prompt, /Say how often\./);
    assert.match(prompt, /config\.toml/);
    assert.match(prompt, /-timeout = 25\n\+timeout = 120/);
    assert.match(prompt, /The load balancer gives up at 30/);
    assert.doesNotMatch(prompt, /retries = 3/);
    assert.deepEqual(
      (await repo.hunks(1)).map(({ path, decision }) => [path, decision]),
      [
        ["config.toml", "accepted"],
        ["docs/retries.md", "pending"],
      ],
    );

    await repo.muster("review", "approve", 1);
    const { mergedCommit } = await repo.muster("merge", 1);
    assert.equal(repo.git("rev-list", `${before}..main`), mergedCommit);
    assert.equal(repo.git("ls-tree", "-r", "--name-only", "main"), "config.toml\ndocs/retries.md");
    const merged = (path) => repo.gitBytes("cat-file", "blob", `main:${path}`);
    assert.deepEqual(merged("config.toml"), Buffer.from(config(3, 25)));
    assert.deepEqual(merged("docs/retries.md"), Buffer.from("Uploads are retried three times.\n"));
    assert.equal(worktree.exists(), false);
    assert.deepEqual(model.otherHosts, []);
  });
}
