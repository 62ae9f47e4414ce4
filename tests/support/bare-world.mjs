// A world that finds none of the machine's own agents.

import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createWorld } from "./world.mjs";

/** Linked one by one, because the folders that hold them may also hold the machine's own agents. */
const SYSTEM_PROGRAMS = ["git", "node", "sh", "bash", "env", "mv", "rm", "sleep", "bwrap"];

function located(name) {
  if (name === "node") return process.execPath;
  return spawnSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).stdout.trim();
}

/** A world whose PATH holds only `programs`. */
export function bareWorld(t, programs = SYSTEM_PROGRAMS) {
  const world = createWorld(t);
  const bin = join(world.path, "bin");
  mkdirSync(bin);
  for (const name of programs.filter(located)) symlinkSync(located(name), join(bin, name));
  world.env.PATH = bin;
  return world;
}
