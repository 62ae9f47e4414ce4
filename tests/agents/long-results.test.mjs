import assert from "node:assert/strict";
import { test } from "node:test";
import { AGENTS } from "./support/agents.mjs";
import { createBench } from "./support/bench.mjs";

for (const agent of AGENTS) {
  test(`${agent.title}'s model gets all of a long result, by following its pages`, async (t) => {
    const { repo, model, work } = await createBench(t, agent);
    const marks = Array.from({ length: 1_500 }, (_, number) => `mark${number}.`);
    await repo.muster("comment", 1, marks.map((mark) => `${mark} "A quoted remark" follows.`).join("\n"));

    let resultId;
    model.direct(({ results }) => {
      if (results.length === 0) return agent.mcp("muster", "task_get", { taskId: 1 });
      resultId ??= results[0].match(/resultId\W+([\da-f-]{36})/)?.[1];
      const page = results.at(-1).match(/(?:nextPage|resultId.{40,60}page)\W+(\d+)/)?.[1];
      return page ? agent.mcp("muster", "result_page", { resultId, page: Number(page) }) : { text: "Read." };
    });
    await work("task", "start", 1);

    const { results } = model.requests.at(-1);
    assert.ok(results.length >= 3, results[0].slice(-500));
    const seen = new Set(results.join().match(/mark\d+\./g));
    // A page may end in the middle of a mark.
    assert.ok(marks.filter((mark) => !seen.has(mark)).length < results.length, `only ${seen.size} were seen`);
  });
}
