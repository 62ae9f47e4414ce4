import assert from "node:assert/strict";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { assertHas } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { worldWithoutAgents } from "./support.mjs";

test("an agent that only the login shell's PATH has is found, whatever the profile prints", async (t) => {
  const { world, health } = worldWithoutAgents(t);
  script(world, "shell", `echo Welcome; PATH=${world.home}/tools:$PATH; shift 3; eval "$1"`);
  world.env.SHELL = `${world.path}/shell`;
  assert.match((await health("codex")).problem.hint, /muster agent install codex/);
  script(world, "home/tools/codex-acp", `exec ${world.bin} demo-agent`);
  assertHas(await health("codex"), { installed: true, problem: null });
});

test("an agent that exits at once is shown with what it said", async (t) => {
  const { world, health } = worldWithoutAgents(t);
  script(world, "bin/gemini", "echo 'Node 22 is required' >&2; exit 3");
  assert.match((await health("gemini")).problem.message, /exit status: 3.*Node 22 is required/s);
});

test("an editor that only the login shell's PATH has is found", async (t) => {
  const { world } = worldWithoutAgents(t);
  script(world, "shell", `PATH=${world.home}/tools:$PATH; shift 3; eval "$1"`);
  world.env.SHELL = `${world.path}/shell`;
  script(world, "home/tools/code", `: > ${world.path}/opened`);
  const repo = await world.project();
  await repo.muster("task", "open", (await repo.manualTask()).id);
  await until("the editor to start", () => world.exists("opened"));
});
