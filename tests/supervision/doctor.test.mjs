import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { assertHas } from "../cli/support.mjs";
import { script } from "../gates/support.mjs";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";

/** A world whose PATH has only what it is given, so that it finds none of the machine's own agents. */
function bareWorld(t) {
  const world = createWorld(t);
  mkdirSync(`${world.path}/bin`);
  for (const name of ["git", "mkdir", "chmod"]) {
    symlinkSync(
      execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(),
      `${world.path}/bin/${name}`,
    );
  }
  world.env.PATH = `${world.path}/bin`;
  return {
    world,
    health: async (name) => (await world.muster("doctor")).agents.find((agent) => agent.name === name),
  };
}

test("an agent that only the login shell's PATH has is found, whatever the profile prints", async (t) => {
  const { world, health } = bareWorld(t);
  script(world, "shell", `echo Welcome; PATH=${world.home}/tools:$PATH; shift 3; eval "$1"`);
  world.env.SHELL = `${world.path}/shell`;
  assert.match((await health("codex")).problem.hint, /muster agent install codex/);
  script(world, "home/tools/codex-acp", `exec ${world.bin} demo-agent`);
  assertHas(await health("codex"), { installed: true, problem: null });
});

test("an agent that exits at once is shown with what it said", async (t) => {
  const { world, health } = bareWorld(t);
  script(world, "bin/gemini", "echo 'Node 22 is required' >&2; exit 3");
  assert.match((await health("gemini")).problem.message, /exit status: 3.*Node 22 is required/s);
});

test("installing a preset, with a stand-in for npm, needs nothing outside the data folder", async (t) => {
  const { world, health } = bareWorld(t);
  assert.match((await world.refusal("agent", "install", "opencode")).message, /npm is not installed/);
  script(world, "bin/npm", "echo 'npm error network'; exit 1");
  assert.match(
    (await world.refusal("agent", "install", "opencode")).message,
    /opencode-ai.*npm error network/,
  );

  const program = "node_modules/.bin/opencode";
  script(
    world,
    "bin/npm",
    `mkdir -p node_modules/.bin; printf '#!/bin/sh\\nexec ${world.bin} demo-agent' > ${program}; chmod +x ${program}`,
  );
  const { signInCommand } = await world.muster("agent", "install", "opencode");
  assert.equal(signInCommand, `${world.musterHome}/agents/opencode/${program} auth login`);
  assert.equal((await health("opencode")).problem, null);
});

test("an editor that only the login shell's PATH has is found", async (t) => {
  const { world } = bareWorld(t);
  script(world, "shell", `PATH=${world.home}/tools:$PATH; shift 3; eval "$1"`);
  world.env.SHELL = `${world.path}/shell`;
  script(world, "home/tools/code", `: > ${world.path}/opened`);
  const repo = await world.project();
  await repo.muster("task", "open", (await repo.manualTask()).id);
  await until("the editor to start", () => world.exists("opened"));
});
