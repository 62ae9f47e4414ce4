import assert from "node:assert/strict";
import { test } from "node:test";
import { blankPage, card, createFastWorld, openBoard } from "./support.mjs";

async function boardWithATask(t) {
  const world = createFastWorld(t);
  const repository = await world.project();
  await repository.manualTask();
  return { world, repository };
}

test("a token pasted into an open page is taken, and leaves the address", async (t) => {
  const { world, repository } = await boardWithATask(t);
  const { url, token } = await world.connection();
  const page = await blankPage(world);
  await page.goto(url);
  await page.getByText("This page has no valid token").waitFor();

  await page.evaluate((hash) => location.assign(hash), `#token=${token}`);
  await card(page, "#1").waitFor();
  assert.equal(await page.evaluate(() => location.hash), `#/projects/${repository.project.id}`);
});

test("typing in the middle of the board's filter keeps the caret, and adds no step to the history", async (t) => {
  const { world, repository } = await boardWithATask(t);
  const page = await openBoard(world, repository);
  const field = page.getByLabel("Search the board");
  await field.fill("1.0");
  const steps = await page.evaluate(() => history.length);

  await field.press("Home");
  await page.keyboard.type("v 2");
  assert.equal(await field.inputValue(), "v 21.0");
  await page.waitForURL(/\?q=v\+21\.0$/);
  assert.equal(await page.evaluate(() => history.length), steps);
});

test("a new task's draft that an earlier version stored comes back", async (t) => {
  const { world, repository } = await boardWithATask(t);
  const page = await openBoard(world, repository);
  await card(page, "#1").waitFor();
  const key = `muster.newTask.${repository.project.id}.title`;
  await page.evaluate((key) => localStorage.setItem(key, "Half a thought"), key);
  await page.reload();

  await page.getByRole("button", { name: "New task" }).click();
  assert.equal(await page.getByLabel("Title", { exact: true }).inputValue(), "Half a thought");
});
