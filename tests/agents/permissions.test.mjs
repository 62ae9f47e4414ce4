// What each agent may do unasked. A setting changes between turns, so that it meets a resumed conversation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { skipWithoutSandbox } from "../support/prerequisites.mjs";
import { AGENTS, codex } from "./support/agents.mjs";
import { asked, createBench, handIn } from "./support/bench.mjs";

const files = { "mark.sh": 'echo marked >> "$1"\n' };

for (const agent of AGENTS) {
  test(`${agent.title} asks before an edit until it may edit, and a follow-up keeps to the setting`, async (t) => {
    const { repo, model, work } = await createBench(t, agent, { files });
    model.script(...agent.create("first.txt", "First\n"));
    const waiting = await repo.muster("task", "start", 1, "--permissions", "ask", "--wait");
    const worktree = repo.at(waiting.worktree);
    assert.deepEqual(asked(waiting), ["first.txt\n+First"]);
    await repo.muster("permission", "deny", 1, "--wait");
    assert.equal(worktree.exists("first.txt"), false);

    await repo.muster("task", "edit", 1, "--permissions", "edits");
    model.script(...agent.create("second.txt", "Second\n"));
    assert.deepEqual(asked(await work("task", "follow-up", 1, "Go on.")), []);
    assert.equal(worktree.read("second.txt"), "Second\n");

    await repo.muster("task", "edit", 1, "--permissions", "ask");
    model.script(...agent.create("third.txt", "Third\n"), ...handIn(agent, "Not tested."));
    assert.deepEqual(asked(await repo.muster("task", "follow-up", 1, "Go on.", "--wait")), [
      "third.txt\n+Third",
    ]);
    assert.equal((await repo.muster("permission", "allow", 1, "--wait")).status, "completed");
  });

  test(`by default ${agent.title} commits, and runs commands that use the network or leave the worktree, unasked`, async (t) => {
    const { repo, model, world } = await createBench(t, agent, { files });
    if (await skipWithoutSandbox(t, world)) return;
    const commands = [
      `node -e 'fetch("${model.url}").then(({ status }) => fs.writeFileSync("status", String(status)))'`,
      "cd /usr && git --version",
      `sh mark.sh ${repo.path}/outside`,
      "git add status && git commit --message 'Note the status'",
    ];
    model.script(...commands.map(agent.shell), ...handIn(agent, "Not tested."));
    const done = await repo.muster("task", "start", 1, "--wait");
    assert.deepEqual([done.status, asked(done)], ["completed", []]);
    assert.equal(repo.at(done.worktree).read("status"), "404");
    assert.equal(repo.exists("outside"), false);
    assert.equal(repo.git("log", "-1", "--format=%s", done.branch), "Note the status");
  });

  test(`"always" lets ${agent.title} vary a subcommand's arguments, but chain nothing to it`, async (t) => {
    const { repo, model } = await createBench(t, agent, { files });
    const commands = [
      "git add --dry-run mark.sh",
      "git add -n 'README.md' .",
      "git add -n . && sh mark.sh b",
    ];
    model.script(...commands.map(agent.shell));
    const first = await repo.muster("task", "start", 1, "--permissions", "ask", "--wait");
    assert.deepEqual([asked(first), first.run.permissions[0].prefix], [[commands[0]], "git add"]);
    assert.deepEqual(asked(await repo.muster("permission", "allow", 1, "--always", "--wait")), [commands[2]]);
    await repo.muster("permission", "deny", 1, "--wait");
    assert.equal(repo.at(first.worktree).exists("b"), false);
  });

  test(`${agent.title} can't edit its own settings in the worktree unasked`, async (t) => {
    const { repo, model } = await createBench(t, agent);
    model.script(...agent.create(agent.projectSettings, "{}\n"));
    const waiting = await repo.muster("task", "start", 1, "--wait");
    assert.deepEqual(asked(waiting), [`${agent.projectSettings}\n+{}`]);
    assert.equal(repo.at(waiting.worktree).exists(agent.projectSettings), false);
  });

  test(`allowed everything, ${agent.title} asks nothing and still can't write to the checkout or home`, async (t) => {
    const { home, repo, model, world } = await createBench(t, agent, { files });
    if (await skipWithoutSandbox(t, world)) return;
    model.script(
      ...["inside", `${repo.path}/by-shell`, `${home.path}/by-shell`].map((path) =>
        (agent.plainShell ?? agent.shell)(`sh mark.sh ${path}`),
      ),
      ...agent.create(`${repo.path}/by-edit`, "Mine now\n"),
      ...handIn(agent, "Not tested."),
    );
    const done = await repo.muster("task", "start", 1, "--permissions", "all", "--wait");
    assert.deepEqual([done.status, asked(done)], ["completed", []]);
    assert.equal(repo.at(done.worktree).read("inside"), "marked\n");
    assert.deepEqual([repo.git("status", "--porcelain"), home.exists("by-shell")], ["", false]);
    // The write to the home folder succeeds, in a scratch one.
    const [, toCheckout] = model.requests.at(-1).results;
    assert.match(toCheckout, /Read-only file system/);
  });

  test(`${agent.title} answers a question from a copy of its change, and can't write meanwhile`, async (t) => {
    const { repo, model, work, world } = await createBench(t, agent, {
      files: {
        "loud.sh": `node -p 'fs.readFileSync("retry.txt", "utf8").toUpperCase()'; echo more >> retry.txt\n`,
      },
    });
    if (await skipWithoutSandbox(t, world)) return;
    model.script(...agent.create("retry.txt", "thrice\n"), ...handIn(agent, "Not tested."));
    const { worktree } = await work("task", "start", 1);

    model.script(agent.shell("sh loud.sh"), { text: "The task says so." });
    const answer = await repo.muster(
      "comment",
      1,
      "Why?",
      "--file",
      "retry.txt",
      "--line",
      1,
      "--ask",
      "--wait",
    );
    assert.equal(answer.text, "The task says so.");
    const output = model.requests.at(-1).results.join();
    assert.match(output, /THRICE/);
    assert.match(output, /Read-only file system/);
    assert.equal(repo.at(worktree).read("retry.txt"), "thrice\n");
  });

  test(`${agent.title} can post a plan, and edits nothing until that is approved`, async (t) => {
    const { repo, model, work, sandboxed } = await createBench(t, agent, { files });
    model.script(
      agent.mcp("muster", "task_add_comment", { taskId: 1, text: "I will add one file." }),
      agent.shell("sh mark.sh by-shell"),
      ...agent.create("by-edit", "Too soon\n"),
    );
    let planned = await repo.muster("task", "start", 1, "--plan-first", "--wait");
    if (!sandboxed) planned = await repo.muster("permission", "allow", 1, "--wait");
    const worktree = repo.at(planned.worktree);
    assert.deepEqual([planned.plan, planned.run.state, asked(planned)], ["proposed", "idle", []]);
    assert.deepEqual([worktree.exists("by-shell"), worktree.exists("by-edit")], [false, false]);

    model.script(...agent.create("planned.txt", "As planned\n"), ...handIn(agent, "Not tested."));
    assert.equal((await work("task", "approve-plan", 1)).status, "completed");
    assert.match(model.requests.at(-1).prompts.join(), /approved this plan\s+I will add one file/);
    assert.equal(worktree.read("planned.txt"), "As planned\n");
  });
}

test("Codex's own sandbox starts inside Muster's, so that its usual commands run", async (t) => {
  const { repo, model, world } = await createBench(t, codex, { files });
  if (await skipWithoutSandbox(t, world)) return;
  model.script(codex.plainShell("sh mark.sh inside"));
  const ended = await repo.muster("task", "start", 1, "--wait");
  assert.deepEqual(asked(ended), []);
  assert.ok(repo.at(ended.worktree).exists("inside"), model.requests.at(-1).results[0]);
});
