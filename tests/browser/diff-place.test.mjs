// The reader's place in a diff, in the cases that a random walk doesn't reach.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes,
  block,
  choose,
  cursorAt,
  diffOf,
  editedTask,
  isReading,
  numbered,
  press,
} from "./diff-support.mjs";
import { button, openPage } from "./support.mjs";

/** The distance of an added line from the top of the window. */
const heightOf = async (page, text) =>
  (await page.locator("[data-line=added]").getByText(text, { exact: true }).boundingBox())?.y;

test("the middle of a long block stays at its height through the timeline and a reload", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": numbered(600) });
  const page = await task.open();
  await cursorAt(page, "a.txt:1");
  await diffOf(page).hover();
  await page.mouse.wheel(0, 6000);
  await page.waitForFunction(() => document.querySelector("[aria-label=Diff]").scrollTop >= 6000);
  await page.waitForFunction(() => !document.querySelector("[data-index='20']"));
  const lines = await page.locator("[data-line=added]").allTextContents();
  const line = lines[Math.floor(lines.length / 2)];
  const height = await heightOf(page, line);

  await page.getByRole("link", { name: /^Timeline/ }).click();
  await page.getByRole("link", { name: /^Changes/ }).click();
  await becomes(() => heightOf(page, line), height);
  await page.reload();
  await becomes(() => heightOf(page, line), height);
});

test("a link leads another browser to its hunk", async (t) => {
  const edits = { "a.txt": numbered(300, { 5: "first", 250: "last" }), "0.txt": numbered(200) };
  const task = await editedTask(t, { "a.txt": numbered(300) }, edits);
  const page = await task.open({ permissions: ["clipboard-read", "clipboard-write"] });
  await cursorAt(page, "0.txt:1");
  await press(page, "j", "j");
  await choose(page, "More for this change", "Copy a link to it");
  await page.waitForURL(/line=250/);
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), page.url());

  const other = await openPage(task.world, new URL(page.url()).hash.slice(1));
  await isReading(other, "a.txt:250");
});

test("a key doesn't decide a hunk of which only the header and the context are on screen", async (t) => {
  const task = await editedTask(t, { "a.txt": numbered(200) }, { "a.txt": numbered(200, { 100: "far" }) });
  const page = await task.open();
  await choose(page, "More for this change", "Show the whole file");
  await page.getByText("line 90", { exact: true }).waitFor();
  const header = await block(page, "a.txt:100").boundingBox();
  await diffOf(page).evaluate(
    (list, { y, height }) => list.scrollBy(0, y + height + 30 - innerHeight),
    header,
  );
  await diffOf(page).press("a");
  await isReading(page, "a.txt:100");
  await task.hasStored(["pending"]);
});

test("an open thread doesn't take the cursor when a filter ends", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" });
  await task.repository.muster("comment", task.id, "Why?", "--file", "a.txt", "--line", 1);
  const page = await task.open();
  await button(page, "Reply").click();
  await page.keyboard.type("Because");
  await press(page, "Escape", "n", "f");
  await page.keyboard.type("c.txt");
  await cursorAt(page, "c.txt:1");
  await press(page, "Escape", "a");
  await task.hasStored(["pending", "accepted", "pending"]);
});

test("a match at the end of a very long line is brought into view", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": `${"word ".repeat(7000)}Ñeedle\n` });
  const page = await task.open();
  await press(page, "/");
  await page.keyboard.type("needle");
  const isInView = async () => {
    const { y } = await page.locator("[data-current-match]").boundingBox();
    return y > (await diffOf(page).boundingBox()).y && y < page.viewportSize().height;
  };
  await becomes(isInView, true);
});

test("selecting lines starts in the hunk that the cursor is on", async (t) => {
  const edited = numbered(20, { 5: "x", 7: "y", 9: "line 9\nz1\nz2" });
  const task = await editedTask(t, { "a.txt": numbered(20) }, { "a.txt": edited });
  const page = await task.open();
  await cursorAt(page, "a.txt:5");
  await press(page, "Shift+J", "Shift+J", "Shift+J", "Shift+ArrowDown", "r");
  await task.hasStored([null, null, { removed: [], added: [10] }], "rejectedLines");
});
