import assert from "node:assert/strict";
import { test } from "node:test";
import { assertMergedWithoutTimeout } from "../support/retry-task.mjs";
import { RETRY } from "./demo-support.mjs";
import { block, cursorAt, decided, press } from "./diff-support.mjs";
import { button, card, createFastWorld, inState, openPage, region } from "./support.mjs";

const REASON = "The task says to leave the timeouts alone";

test("from the first screen to a merge of exactly what was approved, by mouse and keys", async (t) => {
  const world = createFastWorld(t);
  const page = await openPage(world);
  const dialog = page.getByRole("dialog");
  const log = region(page, "Agent log");

  await button(page, "Try the demo").click();
  await button(card(page, RETRY.title), "Start").click();
  // Until then the card changes columns, and a click may miss it.
  await card(page, RETRY.title).getByText("Your turn").waitFor();
  await card(page, RETRY.title).getByRole("link").click();
  await page.getByRole("banner").getByText("Scripted, no model").waitFor();
  await page.getByRole("link", { name: "Agent log" }).click();
  await log.getByRole("list", { name: "Plan" }).getByText("Add tests").waitFor();
  await button(log, "Create src/retry.js").click();
  await log.getByText("export async function withRetries").waitFor();
  await button(log, "Complete the task").waitFor();
  await page.getByPlaceholder("This reopens the task").waitFor();

  await page.getByRole("link", { name: "Changes" }).click();
  await cursorAt(page, "src/config.js:3");
  await press(page, "w");
  await page.keyboard.type(REASON);
  await press(page, "Enter");
  await decided(page, 1, 8);
  await region(page, "Try the loop").locator("[aria-current=step]").getByText("Reject that one").waitFor();
  await button(block(page, "src/config.js:17"), "Accept").click();
  await decided(page, 2, 8);
  for (const count of [3, 6, 7, 8]) {
    await press(page, "g", "Shift+F");
    await decided(page, count, 8);
  }

  await press(page, "Shift+R");
  await dialog.getByText(REASON).waitFor();
  await page.keyboard.type("Spread the retries out");
  await press(page, "ControlOrMeta+Enter");
  await inState(page, "Review");

  await press(page, "2");
  await log.getByRole("heading", { name: "Turn 2" }).waitFor();
  await log.getByRole("button", { name: "Prompt" }).last().click();
  const prompt = await log.locator("pre", { hasText: "Spread the retries out" }).textContent();
  assert.ok(prompt.includes(REASON) && prompt.includes("120_000"), prompt);
  await page.getByPlaceholder("This reopens the task").waitFor();

  await press(page, "1");
  await decided(page, 6, 7);
  await press(page, "a");
  await decided(page, 7, 7);
  await button(page, "Approve").click();
  await button(page, "Merge").click();
  await dialog.getByLabel("Commit message").fill("Retry uploads on 429 and 5xx");
  await button(dialog, "Merge").click();
  await inState(page, "Merged");
  await button(page, "Open your repository…").waitFor();

  const demo = world.at((await world.muster("demo")).path);
  assertMergedWithoutTimeout(demo);
  assert.equal(demo.git("log", "-1", "--format=%B").trim(), "Retry uploads on 429 and 5xx");

  await press(page, "3");
  await region(page, "Timeline")
    .getByText(`merged it into main as ${demo.git("rev-parse", "HEAD").slice(0, 7)}`)
    .waitFor();
  await press(page, "b");
  await button(region(page, "Approved"), "1 merged").waitFor();
});
