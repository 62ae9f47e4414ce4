// Each workflow, played by a real program, on a change with a planted bug.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bareWorld } from "../support/bare-world.mjs";
import { assertHas, completedTask } from "../support/tasks.mjs";
import { BUG, CHECKS, contentReport, FIX, finds, PROJECT, REPRO } from "../support/workflow-sample.mjs";
import { claude, codex } from "./support/agents.mjs";
import { install } from "./support/bench.mjs";

const [WRONG, RIGHT] = [BUG, FIX].map((files) => files["add.sh"].trimEnd().split("\n").at(-1));

/** The model tells the steps apart by how their prompts open. */
const OPENINGS = {
  research: /You are researching/,
  design: /You are designing/,
  implement: /You are implementing/,
  critic: /You are the critic/,
  review: /You are reviewing a change for correctness/,
  check: /You are seeing this work/,
  consolidate: /Two reviewers have read/,
  fix: /You are fixing/,
  verify: /Another agent says/,
};

/** The next move of a model that reports the bug only if its agent's own tools have shown it. */
function nextMove(agent, { prompts, results }) {
  const prompt = prompts.join("\n");
  const step = Object.keys(OPENINGS).find((name) => OPENINGS[name].test(prompt));
  const moves = [];
  let more = {};
  if (step === "fix" || step === "implement") {
    moves.push(...agent.replaceLine("add.sh", WRONG, RIGHT), ...agent.create(REPRO.file, REPRO.test));
  } else if (["critic", "review", "check"].includes(step)) {
    const read = { tool: "Read", input: { file_path: "add.sh" } };
    moves.push(agent === claude ? read : agent.mcp("muster", "task_diff", { taskId: 1 }));
    if (results[0]?.includes(WRONG)) more = finds({ severity: "critical", repro: REPRO });
  }
  moves.push(agent.mcp("muster", "report_submit", { ...contentReport(step, prompt), ...more }));
  return moves[results.length] ?? { text: "I have reported." };
}

for (const [workflow, agent] of [
  ["code-production", claude],
  ["fresh-eyes", codex],
  ["iterative-review", claude],
]) {
  test(`${workflow} on ${agent.title} finds, reproduces and fixes a planted bug`, async (t) => {
    const world = bareWorld(t);
    const model = await install(t, world, agent);
    model.direct((request) => nextMove(agent, request));
    const repo = await world.project({ ...PROJECT, "muster.toml": CHECKS });
    await repo.muster("project", "trust");
    const { worktree } = await completedTask(repo, BUG, "Add two numbers");

    const { id } = await repo.muster("workflow", "run", workflow, 1, "--agent", agent.name);
    async function outcome() {
      const run = await world.api("GET", `/api/projects/${repo.project.id}/runs/${id}/wait`);
      if (run.outcome) return run;
      // Where Codex's sandbox can't start, as in a container, it asks to edit. Nothing else may need the person.
      const [{ title }] = run.live.flatMap((step) => step.run.permissions);
      assert.ok(agent === codex && title.startsWith("Edit "), title);
      await repo.muster("permission", "allow", 1);
      return outcome();
    }
    if (workflow === "code-production") {
      assertHas(await outcome(), { outcome: "blocked", stage: "critic" });
      await repo.muster("workflow", "answer", id, "retry");
    }

    const run = await outcome();
    assertHas(run, { outcome: "passed", recommendsMerge: true, stale: false });
    assert.equal(run.findings.length, 1);
    assertHas(run.findings[0], { evidence: "reproduced", state: "fixed" });
    assert.match(run.findings[0].reproOutput, /2 and 3 gave -1/);
    assert.match(run.steps.findLast(({ name }) => name === "checks").summary, /All passed/);
    assert.deepEqual([worktree.read("add.sh"), worktree.read(REPRO.file)], [FIX["add.sh"], REPRO.test]);
    const mishaps = run.steps.flatMap(({ failures }) => failures).filter((text) => !text.includes("BLOCK"));
    assert.deepEqual([mishaps, model.otherHosts], [[], []]);
  });
}
