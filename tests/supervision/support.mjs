import { bareWorld } from "../support/bare-world.mjs";

/** A world without even Node or a shell, and what `muster doctor` says there of one agent. */
export function worldWithoutAgents(t) {
  const world = bareWorld(t, ["git", "bwrap", "mkdir", "cp"]);
  const health = async (name) => (await world.muster("doctor")).agents.find((agent) => agent.name === name);
  return { world, health };
}
