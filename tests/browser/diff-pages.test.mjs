// A diff that is too large to come whole.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import {
  becomes,
  choose,
  cursorAt,
  decided,
  diffOf,
  editedTask,
  isReading,
  numbered,
  press,
} from "./diff-support.mjs";
import { button, holdRequests } from "./support.mjs";

const NAMES = Array.from({ length: 100 }, (_, index) => `f${String(index).padStart(2, "0")}.txt`);
const filesWith = (text) => Object.fromEntries(NAMES.map((name) => [name, text(name)]));

/** Two hunks, at lines 10 and 110, each taller than the window. */
const edited = (name) =>
  numbered(80, { 10: `${name} top${"\nmore".repeat(60)}`, 50: `${name} bottom${"\nmore".repeat(60)}` });

const largeTask = (t) =>
  editedTask(
    t,
    filesWith(() => numbered(80)),
    filesWith(edited),
  );

const openFile = (page, name) => page.getByRole("navigation", { name: "Files" }).getByText(name).click();

async function search(page, text) {
  await press(page, "/");
  await page.getByRole("textbox", { name: "Search the diff" }).fill(text);
}

test("a group decision covers what was on screen, and not what was read ahead", async (t) => {
  const task = await largeTask(t);
  const page = await task.open();
  await isReading(page, "f00.txt:10");
  const rest = () => task.repository.run("--json", "hunk", "accept", task.id, "--rest");
  await until("the hunk to count as shown", async () => (await rest()).status === 0);
  await decided(page, 1, 200);

  await button(page, "Decide many hunks").click();
  await page.getByText("Leaves out 199 hunks that you have not scrolled to").waitFor();
  await page.getByRole("menuitem", { name: "Reset 1 decision" }).click();
  await decided(page, 0, 200);
  await choose(page, "Decide many hunks", "Reject 1 undecided hunk");
  await decided(page, 1, 200);
});

test("keys pressed before a page arrives move as usual, and decide nothing unseen", async (t) => {
  const task = await largeTask(t);
  const page = await task.open();
  await cursorAt(page, "f00.txt:10");
  const release = await holdRequests(page, "/diff/page");
  await openFile(page, "f20.txt");
  await press(page, "a", "Shift+F", "j", "j", ...Array(8).fill("n"), "k");
  release();
  await isReading(page, "f28.txt:110");
  await decided(page, 0, 200);
  assert.equal((await task.repository.muster("diff", task.id, "--stat")).counts.pending, 200);
});

test("the reader's place and draft outlast an edit and a reload", async (t) => {
  const task = await largeTask(t);
  const page = await task.open();
  await openFile(page, "f20.txt");
  await press(page, "j");
  await isReading(page, "f20.txt:110");
  await press(page, "e");
  await diffOf(page).getByRole("button", { name: "Select line 105" }).waitFor({ state: "attached" });
  const line = diffOf(page).getByText("f20.txt bottom");
  const height = async () => (await line.boundingBox())?.y;
  const before = await height();

  task.worktree.write({ "a.txt": numbered(50), "f20.txt": `first\n${edited("f20.txt")}` });
  await decided(page, 0, 202);
  await cursorAt(page, "f20.txt:111");
  await becomes(height, before);
  await page.reload();
  await cursorAt(page, "f20.txt:111");
  await becomes(height, before);

  await press(page, "c");
  await page.keyboard.type("Half a ");
  task.worktree.write({ "a.txt": null });
  await decided(page, 0, 201);
  await page.keyboard.type("thought");
  assert.equal(await diffOf(page).getByRole("textbox").inputValue(), "Half a thought");
});

test("the cursor finds an undecided hunk, and an undone one, in a file that was not read", async (t) => {
  const task = await largeTask(t);
  const hunks = await task.repository.hunks(task.id);
  const ids = (some) => some.map(({ id }) => id);
  await task.repository.muster("hunk", "reject", task.id, ...ids(hunks.slice(0, 121)));
  await task.repository.muster("hunk", "reject", task.id, hunks[181].id);
  const page = await task.open();
  await isReading(page, "f60.txt:110");
  await decided(page, 122, 200);
  await press(page, "u");
  await isReading(page, "f90.txt:110");
  await decided(page, 121, 200);
});

test("a search counts and reaches the matches in files that were not read", async (t) => {
  const task = await largeTask(t);
  const page = await task.open();
  await cursorAt(page, "f00.txt:10");
  await search(page, "7.txt bottom");
  await page.getByText("1 of 10", { exact: true }).waitFor();
  await isReading(page, "f07.txt:110");
  await press(page, "Shift+Enter");
  await page.getByText("10 of 10", { exact: true }).waitFor();
  await isReading(page, "f97.txt:110");
});

test("a search that is closed early still ends at its match, unless the reader has moved on", async (t) => {
  const task = await largeTask(t);
  const page = await task.open();
  await cursorAt(page, "f00.txt:10");

  let release = await holdRequests(page, "/diff/page");
  await search(page, "f30.txt bottom");
  await page.getByText("1 of 1", { exact: true }).waitFor();
  await press(page, "Escape");
  release();
  await isReading(page, "f30.txt:110");

  release = await holdRequests(page, "/diff/search");
  await search(page, "f50.txt bottom");
  await press(page, "Escape");
  release();
  await isReading(page, "f50.txt:110");

  // The match on screen is of the text as it was a key earlier.
  await search(page, "f60.txt botto");
  await isReading(page, "f60.txt:110");
  release = await holdRequests(page, "/diff/search");
  await press(page, "m", "Escape", "k");
  release();
  await isReading(page, "f60.txt:10");

  release = await holdRequests(page, "/diff/page");
  await search(page, "f80.txt bottom");
  // The count won't do, as it may still be that of the last search.
  await page.locator('nav [title="f80.txt"][aria-current=true]').waitFor();
  await press(page, "Escape", "n");
  release();
  await isReading(page, "f81.txt:10");
});

test("a diff whose page can't be read says so, and recovers when the reader moves on", async (t) => {
  const task = await largeTask(t);
  const page = await task.open();
  await page.route(/diff\/page.*f20/, (route) => route.abort());
  await page.reload();
  await cursorAt(page, "f00.txt:10");
  await openFile(page, "f20.txt");
  await button(page, "Read the diff again").waitFor();
  await page.unrouteAll();
  await openFile(page, "f22.txt");
  await isReading(page, "f22.txt:10");
  await button(page, "Read the diff again").waitFor({ state: "detached" });
});
