// What each agent may do unasked. A setting changes between turns, so that it meets a resumed conversation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AGENTS, codex } from "./support/agents.mjs";
import { asked, createBench, handIn } from "./support/bench.mjs";

const files = { "mark.sh": 'echo marked >> "$1"\n' };
const NO_SANDBOX = "bubblewrap can't run here";

for (const agent of AGENTS) {
  test(`${agent.title} asks before an edit until it may edit, and "always" covers one command only`, async (t) => {
    const { repo, model, work } = await createBench(t, agent, { files });
    model.script(...agent.create("first.txt", "First\n"));
    const waiting = await repo.muster("task", "start", 1, "--permissions", "ask", "--wait");
    const worktree = repo.at(waiting.worktree);
    assert.deepEqual(asked(waiting), ["first.txt\n+First"]);
    await repo.muster("permission", "deny", 1, "--wait");
    assert.equal(worktree.exists("first.txt"), false);

    await repo.muster("task", "edit", 1, "--permissions", "edits");
    const [same, longer] = ["sh mark.sh a", "sh mark.sh a && sh mark.sh b"];
    model.script(...agent.create("second.txt", "Second\n"), ...[same, same, longer].map(agent.shell));
    assert.deepEqual(asked(await work("task", "follow-up", 1, "Go on.")), [same]);
    assert.equal(worktree.read("second.txt"), "Second\n");
    assert.deepEqual(asked(await work("permission", "allow", 1, "--always")), [longer]);
    await work("permission", "deny", 1);
    assert.deepEqual([worktree.read("a"), worktree.exists("b")], ["marked\nmarked\n", false]);
    const { rules } = await repo.muster("permission", "rules");
    assert.deepEqual(
      rules.map(({ rule }) => rule),
      [`Run ${same}`],
    );

    await repo.muster("task", "edit", 1, "--permissions", "ask");
    model.script(...agent.create("third.txt", "Third\n"), ...handIn(agent, "Not tested."));
    assert.deepEqual(asked(await repo.muster("task", "follow-up", 1, "Go on.", "--wait")), [
      "third.txt\n+Third",
    ]);
    assert.equal((await repo.muster("permission", "allow", 1, "--wait")).status, "completed");
  });

  test(`${agent.title} can't edit its own settings in the worktree unasked`, async (t) => {
    const { repo, model } = await createBench(t, agent);
    model.script(...agent.create(agent.projectSettings, "{}\n"));
    const waiting = await repo.muster("task", "start", 1, "--wait");
    assert.deepEqual(asked(waiting), [`${agent.projectSettings}\n+{}`]);
    assert.equal(repo.at(waiting.worktree).exists(agent.projectSettings), false);
  });

  test(`allowed everything, ${agent.title} asks nothing and still can't write to the checkout or home`, async (t) => {
    const { home, repo, model, sandboxed } = await createBench(t, agent, { files });
    if (!sandboxed) return t.skip(NO_SANDBOX);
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
    const [, toCheckout, toHome] = model.requests.at(-1).results;
    for (const result of [toCheckout, toHome]) assert.match(result, /Read-only file system/);
  });

  test(`${agent.title} can post a plan, and edits nothing until that is approved`, async (t) => {
    const { repo, model, work } = await createBench(t, agent, { files });
    model.script(
      agent.mcp("muster", "task_add_comment", { taskId: 1, text: "I will add one file." }),
      agent.shell("sh mark.sh by-shell"),
      ...agent.create("by-edit", "Too soon\n"),
    );
    await repo.muster("task", "start", 1, "--plan-first", "--wait");
    const planned = await repo.muster("permission", "allow", 1, "--wait");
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
  const { repo, model, sandboxed } = await createBench(t, codex, { files });
  if (!sandboxed) return t.skip(NO_SANDBOX);
  model.script(codex.plainShell("sh mark.sh inside"));
  const ended = await repo.muster("task", "start", 1, "--wait");
  assert.deepEqual(asked(ended), []);
  assert.ok(repo.at(ended.worktree).exists("inside"), model.requests.at(-1).results[0]);
});
