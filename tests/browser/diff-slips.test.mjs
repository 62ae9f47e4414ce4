// A key acts on what the reader meant, though the page or the worktree has changed since.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes,
  block,
  choose,
  cursorAt,
  decided,
  diffOf,
  editedTask,
  linesOf,
  numbered,
  press,
} from "./diff-support.mjs";
import { button, inState } from "./support.mjs";

const [A, R, P] = ["accepted", "rejected", "pending"];

test("going back to an open comment or reply gives it the keyboard", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n" });
  const page = await task.open();
  async function typeInTwoGoes(enter, label) {
    for (const words of ["Also ", "rename"]) {
      await enter();
      await press(page, "End");
      await page.keyboard.type(words);
      await diffOf(page).focus();
    }
    const field = page.getByRole("textbox", { name: label });
    assert.equal(await field.inputValue(), "Also rename");
    await field.press("Enter");
  }

  await typeInTwoGoes(() => press(page, "c"), "Comment on a.txt");
  await typeInTwoGoes(() => button(page, "Reply").click(), "Reply");
  await task.hasStored([P]);
});

test("a key first brings back selected lines that are out of sight, and another file ends the selection", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": numbered(200), "b.txt": numbered(200) });
  const page = await task.open();
  await button(page, "Select line 4").click();
  await diffOf(page).evaluate((list) => list.scrollTo(0, 5000));
  await cursorAt(page, "b.txt:1");
  await press(page, "a");
  await cursorAt(page, "a.txt:1");
  await decided(page, 0, 2);

  await page.getByRole("navigation", { name: "Files" }).getByText("b.txt").click();
  await cursorAt(page, "b.txt:1");
  await press(page, "a");
  await task.hasStored([P, A]);
});

test("lines that move while their reason is written are still the ones rejected", async (t) => {
  const edited = numbered(20, { 10: "one\ntwo\nthree\nfour" });
  const task = await editedTask(t, { "a.txt": numbered(20) }, { "a.txt": edited });
  const page = await task.open();
  await button(page, "Select line 13").click();
  await press(page, "w");
  await page.keyboard.type("Not four");
  task.worktree.write({ "a.txt": `top\ntop\n${edited}` });
  await decided(page, 0, 2);
  await press(page, "Enter");
  await task.hasStored([null, { removed: [], added: [15] }], "rejectedLines");

  await choose(page, "More for a.txt", "Reject the file's changes");
  await task.hasStored([null, null], "rejectedLines");
  await task.hasStored([null, "Not four"], "reason");
});

test("rejecting a file with a reason leaves none of its lines accepted", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": numbered(4) });
  const page = await task.open();
  await button(page, "Select line 2").click();
  await press(page, "r");
  await choose(page, "More for a.txt", "Reject them with a reason…");
  await page.getByRole("textbox", { name: "Reason" }).fill("None of it");
  await press(page, "Enter");
  await task.hasStored(["None of it"], "reason");
  await task.hasStored([null], "rejectedLines");
});

test("a key for one hunk doesn't fall on its block when that hunk has been edited", async (t) => {
  const task = await editedTask(t, { "a.txt": numbered(20) }, { "a.txt": numbered(20, { 5: "x", 7: "y" }) });
  const page = await task.open();
  await press(page, "Shift+J");
  task.worktree.write({ "a.txt": numbered(20, { 5: "z", 7: "y" }) });
  await becomes(() => linesOf(page, "added"), ["z", "y"]);
  await press(page, "a");
  await page.getByText("That hunk has changed").waitFor();
  await decided(page, 0, 2);
  await press(page, "r");
  await task.hasStored([R, R]);
});

test("approving while an earlier revision is on screen first shows the current one", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "one\n" });
  const { revision } = await task.repository.muster("diff", task.id);
  task.worktree.write({ "a.txt": "two\n" });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  await press(page, "a");
  await choose(page, `Revision ${revision + 1}`, `Revision ${revision}`);
  await becomes(() => linesOf(page, "added"), ["one"]);

  await press(page, "Shift+A");
  await becomes(() => linesOf(page, "added"), ["two"]);
  await inState(page, "Completed");
  await press(page, "Shift+A");
  await inState(page, "Approved");
});

test("a draft that was typed while the engine was away is the one that comes back", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n" });
  const page = await task.open();
  await press(page, "c");
  await task.repository.muster("stop");
  // Saving is left hanging, so that the reading comes first.
  await page.route("**/drafts", (route) => route.request().method() === "GET" && route.continue());
  await page.keyboard.type("Kept");
  const reread = page.waitForResponse((response) => response.url().endsWith("/drafts"));
  await task.repository.muster("task", "list");
  await reread;

  await page.getByRole("link", { name: "Timeline" }).click();
  await page.getByRole("link", { name: "Changes" }).click();
  assert.equal(await page.getByRole("textbox", { name: "Comment on a.txt" }).inputValue(), "Kept");
});

test("a hunk's buttons stay where they are when the cursor arrives", async (t) => {
  const edited = numbered(40, { 5: "first", 20: "second" });
  const task = await editedTask(t, { "a.txt": numbered(40) }, { "a.txt": edited });
  const page = await task.open();
  const edges = async (place, name) => {
    const { x, width } = await button(block(page, place), name).boundingBox();
    return [x, width];
  };
  await cursorAt(page, "a.txt:5");
  await page.evaluate(() => document.fonts.ready);
  const accept = await edges("a.txt:20", "Accept");
  await press(page, "a");
  await cursorAt(page, "a.txt:20");
  assert.deepEqual(await edges("a.txt:20", "Accept"), accept);

  const reset = await edges("a.txt:5", "Reset");
  await press(page, "k");
  await cursorAt(page, "a.txt:5");
  assert.deepEqual(await edges("a.txt:5", "Reset"), reset);
});
