// Prints a table of measurements, each beside its baseline and its target.

import { execFileSync } from "node:child_process";
import { World } from "../support/world.mjs";
import { CHECK_PARTS } from "./checks.mjs";
import { ENGINE_PARTS } from "./engine.mjs";
import { WINDOW_PARTS } from "./window.mjs";

const PARTS = { ...ENGINE_PARTS, ...CHECK_PARTS, ...WINDOW_PARTS };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = wanted.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part ${unknown}, only ${Object.keys(PARTS).join(", ")}`);
console.log("| Work | Muster | Target | |\n|---|---|---|---|");
for (const name of wanted) {
  // What the build or the last part wrote would else reach the disk during this one.
  execFileSync("sync");
  const world = new World();
  await PARTS[name](world).finally(() => world.dispose());
}
