import assert from "node:assert/strict";
import { test } from "node:test";
import { demoWorld, REMOVE_SCRIPT, SIZES } from "./demo-support.mjs";
import { press } from "./diff-support.mjs";
import { button, card, inState, openBoard, openTask, region } from "./support.mjs";

test("a stopped agent resumes, a denial holds, and a follow-up begins another turn", async (t) => {
  const { world, demo } = await demoWorld(t);
  const { worktree } = await demo.muster("task", "start", REMOVE_SCRIPT.id, "--wait");
  const page = await openTask(world, demo, REMOVE_SCRIPT.id, "/log");
  const log = region(page, "Agent log");

  await button(page, "Stop").click();
  await log.getByText("The turn was stopped.").waitFor();
  await button(page, "Resume").click();
  await button(page, "Deny").click();
  await log.getByText("Denied", { exact: true }).waitFor();
  await inState(page, "Completed");
  assert.ok(demo.at(worktree).exists("scripts/upload.sh"));

  await button(page, "Review changes").waitFor();
  await page.getByLabel("Follow-up").fill("Mention the changelog");
  await press(page, "Enter");
  await log.getByRole("heading", { name: "Turn 3" }).waitFor();
  await log.getByRole("button", { name: "Prompt" }).last().click();
  await log.locator("pre", { hasText: "Mention the changelog" }).waitFor();
});

test("a lost engine shows, and the board catches up by itself when it is back", async (t) => {
  const { world, demo } = await demoWorld(t);
  await demo.muster("task", "start", REMOVE_SCRIPT.id, "--wait");
  const page = await openBoard(world, demo);
  await card(page, REMOVE_SCRIPT.title).getByText("Asks permission").waitFor();

  await world.muster("stop");
  await page.getByText("Connection lost").waitFor();
  await demo.muster("task", "start", SIZES.id, "--wait");
  await page.getByText("Connection lost").waitFor({ state: "detached" });
  await card(region(page, "Completed"), SIZES.title).waitFor();
  await button(card(page, REMOVE_SCRIPT.title), "Resume").click();
  await button(page, "Allow").waitFor();
});
