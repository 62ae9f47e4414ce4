// What can go wrong with an install, with stand-ins for npm and the agents. tests/agents has the real ones.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { OLD_ADAPTER } from "../support/old-adapter.mjs";
import { assertHas } from "../support/tasks.mjs";
import { worldWithoutAgents } from "./support.mjs";

const PLACEHOLDER = `echo "Error: opencode-ai's postinstall script was not run." >&2; exit 1`;

/** An npm that notes its arguments, and installs a shell script as `program`. */
function npmInstalling(world, program, body) {
  script(world, "package", body);
  script(
    world,
    "bin/npm",
    `echo "$@" >> ${world.path}/npm.log; mkdir -p node_modules/.bin; cp ${world.path}/package node_modules/.bin/${program}`,
  );
}

test("an install that fails says why, and leaves the earlier one as it was", async (t) => {
  const { world, health } = worldWithoutAgents(t);
  const failure = async () => (await world.refusal("agent", "install", "opencode")).message;
  assert.match(await failure(), /npm is not installed/);
  script(world, "bin/npm", "echo 'npm error network'; exit 1");
  assert.match(await failure(), /opencode-ai.*npm error network/);
  npmInstalling(world, "opencode", PLACEHOLDER);
  assert.match(await failure(), /npm left no program/);
  assertHas(await health("opencode"), { installed: false });

  npmInstalling(world, "opencode", `exec ${world.bin} demo-agent`);
  const { signInCommand } = await world.muster("agent", "install", "opencode");
  assert.equal(signInCommand, `${world.musterHome}/agents/opencode/node_modules/.bin/opencode auth login`);
  npmInstalling(world, "opencode", "echo 'Illegal instruction' >&2; exit 132");
  assert.match(await failure(), /doesn't work.*Illegal instruction/s);
  assert.equal((await health("opencode")).problem, null);
  assert.deepEqual(readdirSync(`${world.musterHome}/agents`), ["opencode"]);
});

test("npm is always told the version, since for an old Node it would pick an old one", async (t) => {
  const { world, health } = worldWithoutAgents(t);
  const [, wanted] = (await health("claude")).installCommand.match(/^npm install -g (\S+@\d+\.\d+\.\d+)$/);
  npmInstalling(world, "claude-agent-acp", `exec ${world.bin} demo-agent`);
  await world.muster("agent", "install", "claude");
  await world.muster("agent", "install", "claude", "--latest");
  assert.deepEqual(world.read("npm.log").match(/@agentclientprotocol\S+/g), [
    wanted,
    "@agentclientprotocol/claude-agent-acp@latest",
  ]);
});

test("what a blocked install script leaves on the PATH is not an installed agent", async (t) => {
  const { world, health } = worldWithoutAgents(t);
  script(world, "bin/opencode", PLACEHOLDER);
  const { installed, problem } = await health("opencode");
  assert.equal(installed, false);
  assert.match(problem.hint, /muster agent install opencode.*--allow-scripts=opencode-ai/);
});

test("an agent that is too old is said to be, starts no task, and gives way to Muster's install", async (t) => {
  const { world, health } = worldWithoutAgents(t);
  script(world, "bin/claude-agent-acp", OLD_ADAPTER);
  const { problem } = await health("claude");
  assert.equal(problem.code, "agent_too_old");
  assert.match(`${problem.message} ${problem.hint}`, /is 0\.49\.0.*muster agent install claude/);

  const repo = await world.project();
  await repo.muster("task", "add", "A task", "--agent", "claude");
  assert.deepEqual(await repo.refusal("task", "start", 1, "--wait"), problem);
  assertHas(await repo.muster("task", "show", 1), { status: "pending", worktree: null });

  npmInstalling(world, "claude-agent-acp", `exec ${world.bin} demo-agent`);
  await world.muster("agent", "install", "claude");
  assert.equal((await health("claude")).problem, null);
});
