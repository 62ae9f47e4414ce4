// Takes pictures of the demo in the real window. scripts/screenshots runs this.

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { fillDemo, openDemo } from "../support/scene.mjs";
import { control, SCREENS } from "../support/screens.mjs";
import { until } from "../support/until.mjs";
import { projectRoot, World } from "../support/world.mjs";
import { openWindow, text } from "./window.mjs";

/** `manual` gives the file in docs/images of each screen that the manual shows. */
const THEMES = [
  { theme: "light", gtk: "Adwaita", manual: { board: "board.png", "iterative-review": "workflow.png" } },
  { theme: "dark", gtk: "Adwaita:dark", manual: { changes: "review.png" } },
];
const COLOURED_CODE = "//*[@data-line]//span[@class][. = 'import']";

const { all } = parseArgs({ options: { all: { type: "string" } } }).values;

for (const options of THEMES) {
  const world = new World({ env: { MUSTER_DEMO_FAST: "1" } });
  await photograph(world, options).finally(() => world.dispose());
}

async function photograph(world, { theme, gtk, manual }) {
  const window = await openWindow(world, { env: { GTK_THEME: gtk } });
  async function take(name) {
    await until("the page to load", () => window.evaluate("!document.body.innerText.includes('Loading…')"));
    const picture = await window.screenshot();
    if (all) world.at(resolve(all)).write({ [`${name}-${theme}.png`]: picture });
    if (manual[name]) world.at(join(projectRoot, "docs/images")).write({ [manual[name]]: picture });
  }

  await window.shows(text("Agents on this machine"));
  await take("welcome");
  const demo = await openDemo(world);
  await fillDemo(demo);
  await until("the toast to go", () => window.evaluate("!document.body.innerText.includes('Merged #')"));
  for (const [name, screen] of Object.entries(SCREENS)) {
    if (!all && !manual[name]) continue;
    await visit(window, demo.project, screen);
    if (name === "changes") await window.shows(COLOURED_CODE);
    await take(name);
  }
}

async function visit(window, project, { route, shows, steps = [], ends = shows }) {
  await window.press("Escape");
  await window.evaluate(`location.assign("#/projects/${project.id}${route}")`);
  await window.shows(text(shows));
  for (const step of steps) await (step.press ? window.press(step.press) : window.click(control(step.click)));
  await window.shows(text(ends));
}
