// Chromium on a world's engine. A test fails if its page throws, logs an error, or asks another host for anything.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { createWorld } from "../support/world.mjs";

const CHROMIUM_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const WAIT_MS = 45_000;

/** A file's tests share one Chromium, which is slow to start. Each page has a profile of its own in it. */
let browser;
after(async () => (await browser)?.close());

/** A world whose demo agent takes no pauses. */
export const createFastWorld = (t, env = {}, options = {}) =>
  createWorld(t, { ...options, env: { MUSTER_DEMO_FAST: "1", ...env } });

/** Opens `route`, such as "/projects/1", as the person. `options` are Playwright's, for a page. */
export async function openPage(world, route = "/", options = {}) {
  const { url, token } = await world.connection();
  const page = await blankPage(world, options);
  await page.goto(`${url}/#${route}${route.includes("?") ? "&" : "?"}token=${token}`);
  return page;
}

export const openBoard = (world, repository, options = {}) =>
  openPage(world, `/projects/${repository.project.id}`, options);

/** Opens a task of a repository that `world.project` made. `tab` is "", "/log" or "/timeline". */
export const openTask = (world, repository, id, tab = "", options = {}) =>
  openPage(world, `/projects/${repository.project.id}/tasks/${id}${tab}`, options);

/** The reading aids fold and reorder a diff at a moment that a test doesn't choose, so they are off unless `aids` is set. */
export async function blankPage(world, { aids = false, ...options } = {}) {
  browser ??= chromium.launch({ executablePath: findChromium() });
  const context = await (await browser).newContext({ viewport: { width: 1456, height: 835 }, ...options });
  if (!aids) await context.addInitScript(turnAidsOff);
  const faults = [];
  world.onDispose(async () => {
    await context.close();
    assert.deepEqual(faults, [], "the page misbehaved");
  });

  const page = await context.newPage();
  page.setDefaultTimeout(WAIT_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    // Chromium logs each refusal by the engine, and those are answers like any other.
    const refusal = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !refusal) faults.push(message.text());
  });
  page.on("request", (request) => {
    const { protocol, origin } = new URL(request.url());
    const here = request.isNavigationRequest() || origin === new URL(page.url()).origin;
    if (protocol.startsWith("http") && !here) faults.push(`asked for ${request.url()}`);
  });
  return page;
}

/** Keeps the requests to a path with this ending from being sent, from now until the result is called. */
export async function holdRequests(page, ending) {
  let release;
  const held = new Promise((done) => {
    release = done;
  });
  await page.route(
    ({ pathname }) => pathname.endsWith(ending),
    (route) => held.then(() => route.continue()),
  );
  return release;
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** A board's column, or a section of a side panel. */
export const region = (scope, name) => scope.getByRole("region", { name, exact: true });

export const card = (scope, title) => scope.getByRole("article").filter({ hasText: title });

/** Waits until the task page's header shows this state. */
export const inState = (page, state) => page.getByRole("banner").getByText(state, { exact: true }).waitFor();

export async function chooseFromMenu(page, name) {
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name }).click();
}

function turnAidsOff() {
  if (!location.protocol.startsWith("http")) return;
  localStorage.setItem("muster.fileOrder", "path");
  localStorage.setItem("muster.groups", "shown");
}

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = CHROMIUM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  assert.ok(found, "No Chromium is on PATH. Install one, or set CHROMIUM to its path.");
  return found;
}
