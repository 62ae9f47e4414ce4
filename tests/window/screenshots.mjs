// Takes pictures of the demo and the tutorial in the real window. scripts/screenshots runs this.

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { fillDemo, openDemo, TASKS } from "../support/scene.mjs";
import { control, SCREENS } from "../support/screens.mjs";
import { followTutorial, TUTORIAL_ENV } from "../support/tutorial.mjs";
import { until } from "../support/until.mjs";
import { openWindow, text } from "../support/window.mjs";
import { projectRoot, World } from "../support/world.mjs";

/** `manual` gives the file in docs/images of each screen that the manual shows. */
const THEMES = [
  {
    theme: "light",
    gtk: "Adwaita",
    manual: { board: "board.png", "iterative-review": "workflow.png", reading: "reading.png" },
  },
  { theme: "dark", gtk: "Adwaita:dark", manual: { changes: "review.png" } },
];
const COLOURED_CODE = "//*[@data-line]//span[@class][. = 'import']";

/** The screen at each picture of docs/tutorial.md, in the form of `SCREENS`. */
const TUTORIAL_SCREENS = {
  "tutorial-board.png": { route: "", shows: "8 hunks to read" },
  "tutorial-reject.png": { route: "/tasks/1", shows: "Leave the timeout alone" },
  "tutorial-merge.png": {
    route: "/tasks/1",
    shows: "7 of 7 decided",
    steps: [{ press: "m" }],
    ends: "Muster-Task",
  },
};
const TUTORIAL_WINDOW = { width: 1280, height: 560 };

const { all } = parseArgs({ options: { all: { type: "string" } } }).values;

for (const options of THEMES) {
  const world = new World({ env: { MUSTER_DEMO_FAST: "1" } });
  await photograph(world, options).finally(() => world.dispose());
}

const tutorialWorld = new World({ env: TUTORIAL_ENV });
await photographTutorial(tutorialWorld).finally(() => tutorialWorld.dispose());

async function photograph(world, { theme, gtk, manual }) {
  const window = await openWindow(world, { env: { GTK_THEME: gtk } });
  async function take(name) {
    const picture = await pictureOf(window);
    if (all) world.at(resolve(all)).write({ [`${name}-${theme}.png`]: picture });
    if (manual[name]) saveInManual(world, manual[name], picture);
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
  await demo.muster("task", "start", TASKS.sizes, "--wait");
  await visit(window, demo.project, {
    route: `/tasks/${TASKS.sizes}`,
    shows: "lines to read",
    ends: "remains in",
  });
  await window.shows(COLOURED_CODE);
  await take("reading");
}

async function photographTutorial(world) {
  let window;
  await followTutorial(world, async (file) => {
    // Opened only now, so that the tutorial's first command starts the engine.
    if (!window) {
      window = await openWindow(world, { env: { GTK_THEME: "Adwaita" } });
      await window.resize(TUTORIAL_WINDOW);
    }
    const { projects } = await world.muster("project", "list");
    const parcel = projects.find(({ name }) => name === "parcel");
    await visit(window, parcel, TUTORIAL_SCREENS[file]);
    saveInManual(world, file, await pictureOf(window));
  });
}

async function pictureOf(window) {
  await until("the page to load", () => window.evaluate("!document.body.innerText.includes('Loading…')"));
  return window.screenshot();
}

function saveInManual(world, file, picture) {
  world.at(join(projectRoot, "docs/images")).write({ [file]: picture });
}

async function visit(window, project, { route, shows, steps = [], ends = shows }) {
  await window.press("Escape");
  await window.evaluate(`location.assign("#/projects/${project.id}${route}")`);
  await window.shows(text(shows));
  for (const step of steps) await (step.press ? window.press(step.press) : window.click(control(step.click)));
  await window.shows(text(ends));
}
