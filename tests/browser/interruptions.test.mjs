// What people do beside the task at hand: many tabs, a double click, a repository moved from under the board.

import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { becomes, cursorAt, decided, editedTask } from "./diff-support.mjs";
import { button, card, createFastWorld, openBoard, openTask } from "./support.mjs";

test("ten tabs all follow the board, also once the first has closed", async (t) => {
  const world = createFastWorld(t);
  const repository = await world.project();
  await repository.muster("task", "add", "First");
  const first = await openBoard(world, repository);
  await card(first, "First").waitFor();
  const others = [];
  while (others.length < 9) {
    others.push(await first.context().newPage());
    await others.at(-1).goto(first.url());
    await card(others.at(-1), "First").waitFor();
  }

  await first.close();
  await repository.muster("task", "add", "Second");
  for (const tab of others) await card(tab, "Second").waitFor();
});

test("a double click on Allow doesn't allow the request that takes its place", async (t) => {
  const world = createFastWorld(t);
  const repository = await world.project();
  const turn = await (await addPuppet(t, world)).begin(repository);
  const page = await openTask(world, repository, turn.id, "/log");
  const harmless = turn.askToUse("Read the docs");
  await button(page, "Allow").click({ trial: true });
  const { x, y } = await button(page, "Allow").boundingBox();
  await page.mouse.click(x + 8, y + 8);
  assert.equal(await harmless, "allow_once");

  const harmful = turn.askToUse("Force-push");
  await page.getByText("Force-push").first().waitFor();
  await button(page, "Allow").click({ trial: true });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, "Deny").click();
  assert.equal(await harmful, "reject_once");
});

test("a complaint that the engine isn't answering goes when the engine is back", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n" });
  const page = await task.open();
  await cursorAt(page, "a.txt:1");
  await task.world.muster("stop");
  await page.keyboard.press("a");
  const complaint = page.getByText("engine is not answering");
  await complaint.first().waitFor();

  await task.world.connection();
  await becomes(() => complaint.count(), 0);
  await decided(page, 0, 1);
});

test("a repository that has moved is reported on the board and in Settings", async (t) => {
  const world = createFastWorld(t);
  const repository = await world.project({ "muster.toml": "[checks]\ntest = 'true'\n" });
  renameSync(repository.path, `${repository.path}-moved`);
  const page = await openBoard(world, repository);
  await page.getByText("The repository is no longer at").waitFor();

  await page.keyboard.press(",");
  await page.waitForURL(/settings/);
  await page.getByText("The repository is no longer at").waitFor();
  assert.equal(await button(page, "Add a check").count(), 0);
});
