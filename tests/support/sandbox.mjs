// A world for tests of the sandbox, and assertions on what an agent can run in it.

import assert from "node:assert/strict";
import { gatedWorld } from "./gates.mjs";
import { needsSandbox } from "./prerequisites.mjs";

/** A gated world, and `sandboxed`: the options of a test that needs the machine to have a sandbox. */
export async function sandboxWorld(options, prepare = () => {}) {
  const gated = gatedWorld(options);
  await prepare(gated.world);
  return { ...gated, sandboxed: await needsSandbox(gated.world) };
}

/** What a command that must succeed prints in the agent's process. */
export async function printed(turn, command) {
  const { status, output } = await turn.shell(command);
  assert.equal(status, 0, `${command}\n${output}`);
  return output.trimEnd();
}

export async function assertAllFail(turn, commands) {
  for (const command of commands) assert.notEqual((await turn.shell(command)).status, 0, command);
}
