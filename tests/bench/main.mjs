// Prints a table of measurements, each beside its baseline and its target.

import { execFileSync } from "node:child_process";
import { World } from "../support/world.mjs";
import { CHECK_PARTS } from "./checks.mjs";
import { ENGINE_PARTS } from "./engine.mjs";
import { GROWTH_PARTS } from "./growth.mjs";
import { LINUX_PARTS } from "./linux.mjs";
import { RUNNER_PARTS } from "./runners.mjs";
import { STACK_PARTS } from "./stack.mjs";
import { WINDOW_PARTS } from "./window.mjs";
import { YEAR_PARTS } from "./year.mjs";

const PARTS = {
  ...ENGINE_PARTS,
  ...GROWTH_PARTS,
  ...CHECK_PARTS,
  ...STACK_PARTS,
  ...RUNNER_PARTS,
  ...WINDOW_PARTS,
  ...YEAR_PARTS,
  ...LINUX_PARTS,
};
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = wanted.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part ${unknown}, only ${Object.keys(PARTS).join(", ")}`);
console.log("| Work | Muster | Target | |\n|---|---|---|---|");
for (const name of wanted) {
  // What the build or the last part wrote would else reach the disk during this one.
  execFileSync("sync");
  const world = new World({ spares: true });
  await PARTS[name](world).finally(() => world.dispose());
}
