// Groups, the reading order, the tour, names, and the person's own fixes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AFTER, BEFORE } from "../support/mechanical.mjs";
import { demoWorld, SIZES } from "./demo-support.mjs";
import {
  becomes,
  block,
  cursorAt,
  decided,
  diffOf,
  editedTask,
  linesOf,
  numbered,
  press,
} from "./diff-support.mjs";
import { button, card, holdRequests, openBoard, openTask, region } from "./support.mjs";

const TALL = { aids: true, viewport: { width: 1456, height: 1600 } };

const group = (page, kind) => page.getByRole("group", { name: `${kind} group` });
const cursorOnGroup = (page, kind) => group(page, kind).and(page.locator("[aria-current=true]")).waitFor();
const fileNames = (page) =>
  page
    .getByRole("navigation", { name: "Files" })
    .getByRole("listitem")
    .getByRole("button")
    .evaluateAll((all) => all.map(({ title }) => title));

/** The aids of a task that is handed in come with its diff. */
async function openHandedIn(t) {
  const task = await editedTask(t, BEFORE, AFTER);
  await task.repository.muster("task", "complete", task.id);
  return { task, page: await task.open(TALL) };
}

test("each group is read once and decided with one key, and its members are a key away", async (t) => {
  const { page } = await openHandedIn(t);
  await page.getByText("5 of 29 lines to read").waitFor();
  await cursorOnGroup(page, "Repeated");
  const toRead = ["def fetch(key):", "    return fetch(key) + 1", "import decimal"];
  await becomes(() => linesOf(page, "added"), toRead);
  await button(page, "load remains in 2 places").waitFor();

  await press(page, "Shift+G");
  await block(page, "b.py:1").waitFor();
  await press(page, "Shift+G");
  await becomes(() => linesOf(page, "added"), toRead);
  await press(page, "a");
  await decided(page, 6, 10);
  await cursorAt(page, "c.py:5");
  await press(page, "a");
  await cursorOnGroup(page, "Moved");
  await press(page, "r");
  await page.getByText("Moved code would be doubled").waitFor();
  await cursorAt(page, "prices.py:1");
  await press(page, "r");
  await page.getByText("Moved code would be doubled").waitFor({ state: "detached" });
  await cursorOnGroup(page, "Formatting");
  await press(page, "a");
  await decided(page, 10, 10);

  await press(page, "Shift+O");
  await becomes(async () => (await fileNames(page))[0], "a.py");
});

test("aids that come late leave what is on screen alone, until the reader asks", async (t) => {
  const long = { "a.py": `${AFTER["a.py"]}${"\nmore = 1".repeat(80)}\n` };
  const task = await editedTask(
    t,
    { ...BEFORE, "a.py": long["a.py"].replaceAll("fetch", "load").replaceAll("more = 1", "") },
    { ...AFTER, ...long },
  );
  const page = await openBoard(task.world, task.repository, { aids: true });
  const release = await holdRequests(page, "/diff/aids");
  await card(page, "A task").getByRole("link").first().click();
  await cursorAt(page, "a.py:1");
  const line = diffOf(page).getByText("from store import fetch");
  const before = await line.boundingBox();

  release();
  await button(page, "Fold and reorder").waitFor();
  assert.deepEqual((await fileNames(page)).slice(0, 2), ["a.py", "store.py"]);
  assert.deepEqual(await line.boundingBox(), before);
  await button(page, "Fold and reorder").click();
  await becomes(async () => (await fileNames(page))[0], "store.py");
});

test("a hunk on screen that joins a group stays open, and a group's block follows undo and closed files", async (t) => {
  const task = await editedTask(t, BEFORE, { "a.py": AFTER["a.py"] });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open(TALL);
  await cursorAt(page, "a.py:1");
  task.worktree.write({ "b.py": AFTER["b.py"], "c.py": AFTER["c.py"], "store.py": AFTER["store.py"] });
  await decided(page, 0, 7);
  await cursorAt(page, "a.py:1");

  await button(page, "Fold and reorder").click();
  await cursorOnGroup(page, "Repeated");
  await group(page, "Repeated").getByRole("button", { name: "Accept 6" }).click();
  await task.hasStored([..."AAAAAPA"].map((it) => (it === "A" ? "accepted" : "pending")));
  await press(page, "g");
  await cursorAt(page, "c.py:5");
  await press(page, "u");
  await cursorOnGroup(page, "Repeated");

  await diffOf(page).getByRole("button", { name: "store.py", exact: true }).click();
  await page.getByRole("group", { name: "Repeated group in a.py" }).waitFor();
});

test("a name leads to its uses in unchanged files and back, and the diff keeps its place", async (t) => {
  const { page } = await openHandedIn(t);
  await cursorOnGroup(page, "Repeated");
  await press(page, "d");
  const dialog = page.getByRole("dialog");
  await button(dialog, "Untouched callers of load, which is removed").click();
  await region(dialog, "Called").getByText("missed.py:5").click();
  await dialog.getByText("def missed(key):").waitFor();
  await press(page, "Backspace");
  await region(dialog, "Used").getByText("missed.py:1").waitFor();
  await press(page, "Escape");
  await dialog.waitFor({ state: "detached" });
  await cursorOnGroup(page, "Repeated");

  await diffOf(page)
    .locator("[data-line=added]")
    .getByText("fetch", { exact: true })
    .first()
    .click({ modifiers: ["Control"] });
  await region(dialog, "Defined").getByText("store.py:1").waitFor();
});

test("an edit of a hunk outlasts a reload and the hunk itself, and once saved is accepted", async (t) => {
  const task = await editedTask(t, { "a.txt": numbered(30) }, { "a.txt": numbered(30, { 5: "fiev" }) });
  const page = await task.open();
  const editor = diffOf(page).getByRole("textbox");
  await cursorAt(page, "a.txt:5");
  await press(page, "i");
  await editor.fill("five");
  await becomes(
    async () => (await task.world.api("GET", `/api/projects/1/tasks/${task.id}/drafts`)).drafts.length,
    1,
  );
  await page.reload();
  await editor.press("Control+Enter");
  await editor.waitFor({ state: "detached" });
  await decided(page, 1, 1);
  assert.equal(task.worktree.read("a.txt"), numbered(30, { 5: "five" }));

  await press(page, "i");
  await editor.fill("FIVE");
  task.worktree.write({ "a.txt": numbered(30, { 5: "5" }) });
  await page.getByText("The hunk has changed since you began").waitFor();
  assert.equal(await editor.inputValue(), "FIVE");
});

test("the demo's change shows each aid, its owner answers a question, and a suggestion is applied", async (t) => {
  const { world, demo } = await demoWorld(t);
  const { worktree } = await demo.muster("task", "start", SIZES.id, "--wait");
  const { groups } = await demo.muster("diff", SIZES.id, "--aids");
  assert.deepEqual(groups.map(({ kind }) => kind).toSorted(), ["format", "moved", "repeated"]);
  await demo.muster(
    "comment",
    SIZES.id,
    '```suggestion\n  ["KB", 1e3],\n```',
    "--file",
    "src/size.js",
    "--line",
    3,
  );

  const page = await openTask(world, demo, SIZES.id, "", TALL);
  await becomes(
    () => region(page, "Tour").getByRole("button").allTextContents(),
    ["Not mentioned1", "1. Readable sizes4", "2. Rename summary5", "3. Move the exit code2"],
  );
  await button(page, "Apply the suggestion").click();
  await becomes(() => world.at(worktree).read("src/size.js").includes('"KB"'), true);
  await button(page, "Apply the suggestion").waitFor({ state: "detached" });

  await button(diffOf(page), "Reply").click();
  await diffOf(page).getByRole("textbox", { name: "Reply" }).fill("Why not KiB?");
  await button(page, "Ask demo").click();
  await diffOf(page).getByText("A real agent answers here").waitFor();
});
