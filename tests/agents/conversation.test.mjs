// What reaches each agent besides its task, and what it reports back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { AGENTS } from "./support/agents.mjs";
import { createBench, diagnosis } from "./support/bench.mjs";
import { agentLog } from "./support/log.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const notes = fileURLToPath(new URL("support/notes-server.mjs", import.meta.url));

for (const agent of AGENTS) {
  test(`${agent.title} gets an image and a slash command, and each turn's cost counts once`, async (t) => {
    const { home, repo, model } = await createBench(t, agent);
    const first = (await repo.muster("task", "start", 1, "--wait")).usage;
    assert.ok(first.context.used > 0 && first.context.size > first.context.used);

    home.write({ "shot.png": Buffer.from(PIXEL, "base64") });
    const { usage } = await repo.muster(
      "task",
      "follow-up",
      1,
      "Look.",
      "--attach",
      `${home.path}/shot.png`,
      "--wait",
    );
    assert.deepEqual(model.requests.at(-1).images, [`data:image/png;base64,${PIXEL}`]);
    if (agent.reportsCost) {
      // The two turns use the same tokens, and the agent reports their sum.
      assert.equal(
        Math.round((10 * usage.dollars) / first.dollars),
        20,
        `${first.dollars}, ${usage.dollars}`,
      );
    } else {
      assert.deepEqual([usage.dollars, usage.unpricedTurns], [null, 2]);
    }
    assert.deepEqual((await repo.muster("usage")).today.dollars, usage.dollars);
    const before = await agentLog(repo);
    assert.equal(before.said, "The script has ended.".repeat(2), "a replayed conversation was logged again");

    const { name, gives } = agent.command;
    assert.ok((await repo.muster("task", "show", 1)).commands.some((it) => it.name === name));
    const after = await repo.muster("task", "follow-up", 1, `/${name}`, "--wait");
    assert.deepEqual([after.run.state, after.run.problem], ["idle", null]);
    // A command either answers by itself or is a prompt for the model.
    assert.match(model.requests[2]?.prompts.at(-1) ?? (await agentLog(repo)).said, gives);
  });

  test(`${agent.title} is found ready, and keeps the MCP server of the user's own settings`, async (t) => {
    const bench = await createBench(t, agent, { notes });
    const { repo, model } = bench;
    assert.equal(await diagnosis(bench, agent), null);
    assert.deepEqual(model.requests, []);

    model.script(agent.mcp("notes", "look_up", { topic: "uploads" }));
    const [request] = (await repo.muster("task", "start", 1, "--wait")).run.permissions;
    assert.match(request.title, /^notes.+look_up$/);
    assert.match(request.detail, /uploads/);
    await repo.muster("permission", "allow", 1, "--wait");
    assert.match(model.requests.at(-1).results[0], /A note on uploads/);
  });
}
