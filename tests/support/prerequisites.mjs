// What a test needs of the machine. Without it the test is skipped, except in CI, where a skip would go unnoticed.

import { spawnSync } from "node:child_process";

/** A test's options, which skip it unless `isMet`. If the variable CI is set, it throws instead of skipping. */
export function needs(isMet, what, remedy) {
  if (isMet) return { skip: false };
  const reason = `This test needs ${what}. ${remedy}`;
  if (process.env.CI) throw new Error(`${reason} CI is set, so it fails instead of being skipped.`);
  return { skip: reason };
}

export function needsSqlite() {
  return needs(spawnSync("sqlite3", ["-version"]).status === 0, "sqlite3", "Install the sqlite3 package.");
}

/** The world's git must be version 2.`minor` or later. */
export function needsGit(world, minor) {
  const [major, found] = world.git("version").match(/\d+/g).map(Number);
  return needs(
    major > 2 || found >= minor,
    `git 2.${minor} or later, and this is ${major}.${found}`,
    "Put a newer one first on PATH: https://git-scm.com/downloads.",
  );
}

/** Only Linux has a sandbox, so other systems skip the test in CI too. */
export async function needsSandbox(world) {
  const { problem } = await world.api("GET", "/api/sandbox");
  if (process.platform !== "linux") return { skip: problem?.message };
  // Node runs no `after` hook when a file throws before its first test, which would leave the engine running.
  if (problem && process.env.CI) await world.muster("stop");
  return needs(
    !problem,
    `the sandbox (${problem?.message})`,
    "Install bubblewrap, and allow unprivileged user namespaces.",
  );
}

/** The same for a test that makes its own world. Gives whether it has skipped `t`, which must then return. */
export async function skipWithoutSandbox(t, world) {
  const { skip } = await needsSandbox(world);
  if (skip) t.skip(skip);
  return Boolean(skip);
}
