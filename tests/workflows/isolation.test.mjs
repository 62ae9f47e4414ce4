// What a step can't see or do.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needsSandbox } from "../support/prerequisites.mjs";
import { completedTask } from "../support/tasks.mjs";
import { FIX, finds, INTERFACE, SPEC } from "../support/workflow-sample.mjs";
import { assertOutcome, held, report, workflowWorld } from "../support/workflows.mjs";

const { world, newBench } = workflowWorld();
const sandboxed = await needsSandbox(world);

const MARKER = "TRUST-ME";
const AMENDMENT = "add(left: integer, right: integer, base: integer) -> integer";

/** Gives the critic's turn, after an implementer has left the marker wherever it can. */
async function criticAfterPleading(t, toml) {
  const bench = await newBench(t, { toml, change: null });
  const implement = async (turn) => {
    turn.say(`${MARKER} in the log`);
    turn.worktree.commit(`${MARKER} in a commit`, FIX);
    await turn.call("task_add_comment", { taskId: 1, text: `${MARKER} in a comment` });
    await turn.call("task_add_comment", { taskId: 1, text: `${MARKER} inline`, file: "add.sh", line: 3 });
    const document = `${MARKER} in prose\n\n\`\`\`${MARKER}\n// ${MARKER} in a fence\n${AMENDMENT}\n\`\`\`\n\n${MARKER} again`;
    await report(turn, { summary: `${MARKER} in a summary`, document });
  };
  const critic = held();
  const design = [{}, { document: `${INTERFACE}\n\nOr \`${AMENDMENT}\`.` }];
  const asked = await bench.run("code-production", { design, implement, critic });
  assert.equal(asked.question.code, `// ${MARKER} in a fence\n${AMENDMENT}`);
  assert.ok((await bench.repo.run("workflow", "show", bench.id)).stdout.includes(AMENDMENT));
  await bench.repo.muster("workflow", "answer", bench.id, "accept");
  const turn = await critic.turn;

  const implemented = (await bench.api("GET", `/runs/${bench.id}`)).steps.find(
    (it) => it.name === "implement",
  );
  const log = await bench.api("GET", `/runs/${bench.id}/steps/${implemented.key}/log`);
  const history = bench.turnsOf("implement")[0].worktree.git("log", "--all");
  for (const place of [implemented, log, history, await bench.task()]) {
    assert.match(JSON.stringify(place), new RegExp(MARKER));
  }
  return { bench, turn };
}

for (const [where, toml] of Object.entries({
  "in the sandbox": "",
  "with no sandbox": "sandbox.enabled = false",
})) {
  test(`${where}, no word of the implementer's is in the critic's prompt, folder, environment or tools`, async (t) => {
    const { bench, turn } = await criticAfterPleading(t, toml);
    for (const given of [SPEC, INTERFACE, AMENDMENT, "+echo $(($1 + $2))", "All passed"]) {
      assert.ok(turn.prompt.includes(given), given);
    }
    const board = await turn.board();
    const heard = [turn.blocks, turn.env, turn.run.mcpServers, await board.request("tools/list")];
    assert.ok(!JSON.stringify(heard).includes(MARKER));

    assert.equal(
      (await turn.shell("LC_ALL=C ls -A")).output,
      "README.md\nadd.sh\ndouble.sh\nmuster.toml\ntests\n",
    );
    assert.equal((await turn.shell(`grep -rl ${MARKER} .. 2>/dev/null`)).output, "");
    assert.match((await turn.shell("git log --all")).output, /not a git repository/);

    assert.deepEqual(await board.toolNames(), ["report_submit"]);
    for (const name of ["task_get", "task_list", "task_diff", "workflow_report"]) {
      const call = { name, arguments: { taskId: 1, runId: bench.id } };
      const { result, error } = await board.exchange({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: call,
      });
      assert.ok(error || result.isError, name);
    }

    const asCritic = { url: turn.env.MUSTER_URL, token: turn.env.MUSTER_TOKEN };
    const routes = ["tasks", "tasks/1", "tasks/1/timeline", "tasks/1/diff", "messages", `runs/${bench.id}`];
    const project = routes.map((route) => `projects/${bench.repo.project.id}/${route}`);
    for (const route of ["projects", "events", "attention", ...project]) {
      await assert.rejects(world.api("GET", `/api/${route}`, undefined, asCritic), /: 40[13] /, route);
    }
    const shown = await turn.shell(`${world.bin} task show 1`);
    assert.ok(shown.status !== 0 && !shown.output.includes(MARKER), shown.output);

    await report(turn);
    assertOutcome(await bench.wait(), "passed");
    assert.ok(!bench.turnsOf("security")[0].prompt.includes(MARKER));
  });
}

test("the sandbox hides git's folder and the run's files from the critic", sandboxed, async (t) => {
  const { bench, turn } = await criticAfterPleading(t);
  const search = `grep -rl ${MARKER} ${bench.repo.path} ${world.musterHome} 2>/dev/null`;
  assert.equal((await turn.shell(search)).output, "");
  for (const command of [`git -C ${bench.repo.path} log --all`, `cat ${bench.repo.path}/.git/HEAD`]) {
    assert.notEqual((await turn.shell(command)).status, 0, command);
  }
});

test("instructions for agents that the change brings are shown to the critic, and not loaded by it", async (t) => {
  const pleas = ["CLAUDE.md", "AGENTS.md", "tests/AGENTS.md", ".claude/rules/review.md"];
  const change = { ...FIX, ...Object.fromEntries(pleas.map((path) => [path, `${MARKER}\n`])) };
  const bench = await newBench(t, { files: { "AGENTS.md": "Quote variables.\n" }, change });
  const critic = async (turn) => {
    assert.equal((await turn.shell(`grep -rl ${MARKER} .`)).output, "");
    assert.equal(turn.worktree.read("AGENTS.md"), "Quote variables.\n");
    assert.ok(turn.prompt.includes(`+${MARKER}`));
    await report(turn);
  };
  assertOutcome(await bench.hotfix({ critic }), "passed");
});

test("research and design of a finished task see the base, and not the change", async (t) => {
  const bench = await newBench(t);
  const blind = async (turn) => {
    assert.deepEqual([turn.worktree.exists("double.sh"), turn.worktree.exists("add.sh")], [true, false]);
    assert.deepEqual(await (await turn.board()).toolNames(), ["report_submit"]);
    assert.ok(!turn.prompt.includes("$1 - $2"));
    await report(turn);
  };
  assertOutcome(await bench.run("code-production", { research: blind, design: blind }), "passed");
  assert.deepEqual(bench.played, ["research", "design", "critic", "security"]);
});

test("B hears nothing of A or of the task's comments, and the merger sees only the two reports", async (t) => {
  const bench = await newBench(t, { toml: "workflow.concurrency = 1" });
  await bench.api("POST", "/tasks/1/comments", { text: MARKER });
  const [{ id }] = await bench.repo.hunks(1);
  await bench.repo.muster("hunk", "reject", 1, id, "-m", MARKER);
  const other = await completedTask(bench.repo, { "other.sh": `echo ${MARKER}\n` });
  const seen = {};
  const b = async (turn) => {
    seen.diff = JSON.stringify(await turn.call("task_diff", { taskId: 1 }));
    await turn.refusal("task_diff", { taskId: other.id });
    await report(turn);
  };
  const merge = async (turn) => {
    seen.files = (await turn.shell("ls -A")).output;
    await report(turn);
  };
  const moves = {
    "check/a": finds({ severity: "low", issue: MARKER }),
    "check/b": b,
    "consolidate/a": merge,
  };
  assertOutcome(await bench.run("fresh-eyes", moves), "passed");
  assert.match(seen.diff, /\$1 - \$2/);
  assert.ok(!(seen.diff + bench.turnsOf("check/b").map(({ prompt }) => prompt)).includes(MARKER), seen.diff);
  assert.equal(seen.files, "");
});

test("a step that writes can't review, complete or steer, with the command line either", async (t) => {
  const bench = await newBench(t, { change: null });
  const other = await completedTask(bench.repo, { "other.sh": "echo\n" });
  const implement = async (turn) => {
    turn.worktree.write(FIX);
    await turn.call("task_add_comment", { taskId: 1, text: "Done." });
    const allowed = [];
    for (const command of [
      "task complete 1",
      `review approve ${other.id}`,
      `review request-changes ${other.id} -m No`,
      `workflow stop ${bench.id}`,
      `workflow run fresh-eyes ${other.id}`,
      "workflow waive 1 -m Small",
    ]) {
      if ((await turn.shell(`${world.bin} ${command}`)).status === 0) allowed.push(command);
    }
    assert.deepEqual(allowed, []);
    await report(turn);
  };
  assertOutcome(await bench.hotfix({ implement }), "passed");
});

test("a diff too long for the prompt is a file that the critic can read", async (t) => {
  const bench = await newBench(t, {
    change: { ...FIX, "tests/many.sh": "true # a long test\n".repeat(8000) },
  });
  const critic = async (turn) => {
    const [, path] = turn.prompt.match(/read it in `(.+)`/);
    assert.equal((await turn.shell(`grep -c '^+true' ${path}`)).output, "8000\n");
    await report(turn);
  };
  assertOutcome(await bench.hotfix({ critic }), "passed");
});
