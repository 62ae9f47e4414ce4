// Installing with the real npm, and signing in with the commands that Muster prints.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { bareWorld } from "../support/bare-world.mjs";
import { AGENTS, claude, codex } from "./support/agents.mjs";
import { createBench, diagnosis, handIn, install } from "./support/bench.mjs";
import { KEY } from "./support/model.mjs";
import { provideNpm } from "./support/npm.mjs";

const typed = (world, command, input) =>
  spawnSync("sh", ["-c", command], { cwd: world.home, env: world.env, input, encoding: "utf8" });

// Each is hundreds of megabytes, so CI installs one.
for (const agent of process.env.MUSTER_ALL_AGENTS ? AGENTS : [claude]) {
  test(`${agent.title} is installed from nothing, though npm runs no scripts, and does a task`, async (t) => {
    const world = bareWorld(t);
    const model = await install(t, world, agent, { installed: false });
    provideNpm(world);
    world.env.npm_config_ignore_scripts = "true";

    const { installed, signInCommand } = await world.muster("agent", "install", agent.name);
    assert.ok(installed);
    assert.deepEqual(readdirSync(`${world.musterHome}/agents`), [agent.name]);
    const help = typed(world, `${signInCommand} --help`);
    assert.equal(help.status, 0, help.stderr);
    assert.ok(signInCommand.endsWith(`/${agent.signIn}`), signInCommand);

    const repo = await world.project();
    await repo.muster("task", "add", "Retry uploads", "--agent", agent.name);
    model.script(...handIn(agent, "Nothing to do."));
    assert.equal((await repo.muster("task", "start", 1, "--wait")).status, "completed");
  });
}

test("the command that Muster gives signs Codex in, with no `codex` on the PATH", async (t) => {
  const bench = await createBench(t, codex, { key: null });
  const [, command] = (await diagnosis(bench, codex)).hint.match(/`(.+?)`/);
  const { status, stderr } = typed(bench.world, `${command} --with-api-key`, KEY);
  assert.equal(status, 0, stderr);
  assert.equal(await diagnosis(bench, codex), null);
});
