import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { needs } from "../support/prerequisites.mjs";
import { button, card, createFastWorld, holdRequests, openPage, region } from "./support.mjs";

const FIRST_RUNNER = "Run agents on another machine…";
const needsSsh = needs(spawnSync("ssh", ["-V"]).status === 0, "ssh", "Install the openssh-client package.");

/** An address on this machine at which nothing listens. */
async function deadHost() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `ssh://127.0.0.1:${port}`;
}

const submit = (dialog) => dialog.locator("[type=submit]");

const go = (page, route) => page.evaluate((route) => location.assign(`#/projects/1${route}`), route);

test("a runner is added, checked, edited and removed, and none shows before", needsSsh, async (t) => {
  const world = createFastWorld(t);
  await world.project();
  const host = await deadHost();
  const saved = async () => (await world.muster("runner", "list")).runners;

  const page = await openPage(world, "/projects/1/settings");
  const dialog = page.getByRole("dialog");
  await button(page, FIRST_RUNNER).waitFor();
  assert.equal(await page.getByText(/\brunners?\b/i).count(), 0);
  await go(page, "/team");
  await button(page, "Add member").click();
  await dialog.getByLabel("Permissions").waitFor();
  assert.equal(await dialog.getByLabel("Runs on").count(), 0);
  await page.keyboard.press("Escape");

  await go(page, "/settings");
  await button(page, FIRST_RUNNER).click();
  await dialog.getByLabel("Name").fill("big");
  await dialog.getByLabel("Host", { exact: true }).fill("two words");
  await dialog.getByLabel("Agents at once").fill("many");
  await submit(dialog).click();
  await dialog.getByRole("alert").getByText("Give a whole number").waitFor();
  await dialog.getByLabel("Agents at once").fill("2");
  await submit(dialog).click();
  await dialog.getByRole("alert").getByText("can't be the host").waitFor();
  await dialog.getByLabel("Host", { exact: true }).fill(host);
  await page.keyboard.press("Escape");
  await page.reload();
  await button(page, FIRST_RUNNER).click();
  await submit(dialog).dblclick();
  await dialog.waitFor({ state: "detached" });
  const target = { kind: "ssh", host, asSandbox: false };
  assert.deepEqual(await saved(), [{ name: "big", target, slots: 2, env: [], files: [] }]);

  const runners = region(page, "Runners");
  await button(runners, "Add runner…").click();
  await dialog.getByLabel("Name").fill("BIG");
  await dialog.getByLabel("Host", { exact: true }).fill(host);
  await dialog.getByText("A runner has this name already").waitFor();
  assert.ok(await submit(dialog).isDisabled());
  await button(dialog, "Discard draft").click();

  const answer = await holdRequests(page, "/health");
  await button(runners, "Check").click();
  await runners.getByText("Connecting").waitFor();
  answer();
  await runners.getByRole("alert").getByText("Connection refused").waitFor();

  await button(runners, "Edit…").click();
  await dialog.getByLabel("Variables to send").fill("ONE\nTWO");
  await submit(dialog).click();
  await runners.getByText("is sent ONE, TWO").waitFor();
  assert.equal(await runners.getByRole("alert").count(), 0, "the check was of other settings");

  const health = { name: "big", problem: null, agents: ["codex"], lacks: ["It has no git-lfs."] };
  await page.route("**/runners/big/health", (route) => route.fulfill({ json: health }));
  await button(runners, "Check").click();
  await runners.getByText("Ready", { exact: true }).waitFor();
  await runners.getByText("It has Codex.").waitFor();
  await runners.getByText("It has no git-lfs.").waitFor();

  await button(runners, "Remove…").click();
  await submit(dialog).click();
  await button(page, FIRST_RUNNER).waitFor();
  assert.deepEqual(await saved(), []);
});

test("a runner needs no agent or sandbox here, and a card says why it is lost", needsSsh, async (t) => {
  const world = createFastWorld(t);
  script(world, "bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
  world.env.PATH = `${world.path}/bin:${world.env.PATH}`;
  const repository = await world.project();
  await world.muster("sandbox", "required");
  await world.muster("runner", "add", "big", "--ssh", await deadHost(), "--as-sandbox");

  const page = await openPage(world, "/projects/1");
  const dialog = page.getByRole("dialog");
  await page
    .getByRole("banner")
    .getByRole("button", { name: /^New task/ })
    .click();
  await dialog.getByLabel("Title").fill("Count");
  await dialog.getByLabel("Done by").selectOption("agent:codex");
  await dialog.getByText("No agent or command runs until then").waitFor();
  await dialog.getByLabel("Runs on").selectOption("big");
  await dialog.getByText("No agent or command runs until then").waitFor({ state: "detached" });
  await dialog.getByRole("button", { name: /^Create and start/ }).click();

  const count = card(page, "Count");
  await count.getByText("Runner lost").waitFor();
  await count.getByText("Connection refused").waitFor();
  await count.locator("footer").getByText("big").waitFor();
  await button(count, "Retry now").waitFor();
  await count.getByRole("link").click();
  await page.getByRole("note").getByText("Runner lost. Tries again in").waitFor();
  assert.equal(await page.getByText("Rate limited").count(), 0);

  await go(page, "/team");
  await button(page, "Add member").click();
  await dialog.getByLabel("Name").fill("ada");
  await dialog.getByLabel("Runs on").selectOption("big");
  await submit(dialog).click();
  await region(page, "Members").getByText("on big").waitFor();

  await repository.muster("task", "add", "Sort", "--owner", "ada");
  await go(page, "/tasks/2");
  await region(page, "Details").getByText("big", { exact: true }).waitFor();
  await button(region(page, "Task"), "Edit").click();
  assert.equal(await dialog.getByLabel("Runs on").inputValue(), "");
  await dialog.getByLabel("Runs on").selectOption("local");
  await submit(dialog).click();
  await region(page, "Details").getByText("Runs on").waitFor({ state: "detached" });

  await go(page, "/settings");
  await button(region(page, "Runners"), "Remove…").click();
  await submit(dialog).click();
  await dialog.getByRole("alert").getByText("ada").waitFor();
});
