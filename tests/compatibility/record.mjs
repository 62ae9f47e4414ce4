// Records the release that MUSTER_BIN was built from: MUSTER_BIN=PATH node tests/compatibility/record.mjs COMMIT

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { test } from "node:test";
import { projectRoot } from "../support/world.mjs";
import { emptyWorld, playAgent } from "./support/board.mjs";
import { saveFolder } from "./support/folder.mjs";
import { makeHistory } from "./support/history.mjs";
import { commandsIn, routesIn, toolsIn } from "./support/manual.mjs";
import { takeReadings } from "./support/readings.mjs";
import { releaseFolder, writeRecord } from "./support/release.mjs";
import { shapesOf } from "./support/shapes.mjs";
import { TOUR_NAMES, takeTour } from "./support/tours.mjs";

const [commit] = process.argv.slice(2);
if (!commit || !process.env.MUSTER_BIN)
  throw new Error("Name the release's commit, and its build in MUSTER_BIN.");
const release = releaseFolder(commit);
if (existsSync(release)) throw new Error(`${commit} is recorded. To record it again, remove ${release}.`);

const page = (name) =>
  execFileSync("git", ["show", `${commit}:docs/${name}.md`], { cwd: projectRoot, encoding: "utf8" });
const manual = {
  commands: commandsIn(page("cli")),
  routes: routesIn(page("api")),
  tools: toolsIn(page("mcp")),
};
mkdirSync(release, { recursive: true });

test("record the data folder", async (t) => {
  const world = emptyWorld(t);
  await makeHistory(world, await playAgent(t, world, { isAdded: false }));
  writeRecord(release, "readings", await takeReadings(world));
  await world.muster("stop");
  saveFolder(world, release);
});

for (const name of TOUR_NAMES) {
  test(`record the ${name}`, async (t) => {
    writeRecord(release, name, manual[name]);
    writeRecord(release, `${name}.shapes`, shapesOf(await takeTour(t, release, name)));
  });
}
