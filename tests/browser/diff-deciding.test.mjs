import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/until.mjs";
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
import { button } from "./support.mjs";

const [A, R, P] = ["accepted", "rejected", "pending"];

test("the keys move, decide, reset, undo and redo", async (t) => {
  const base = { "a.txt": numbered(60), "b.txt": numbered(20) };
  const edits = {
    "a.txt": numbered(60, { 5: "x", 7: "y", 30: "z" }),
    "b.txt": numbered(20, { 2: "v", 15: "w" }),
  };
  const task = await editedTask(t, base, edits);
  const page = await task.open();

  for (const [key, place] of [
    ["j", "a.txt:30"],
    ["n", "b.txt:2"],
    ["k", "a.txt:30"],
    ["p", "a.txt:5"],
  ]) {
    await press(page, key);
    await cursorAt(page, place);
  }
  await press(page, "Shift+J", "r", "a");
  await cursorAt(page, "a.txt:30");
  await task.hasStored([R, A, P, P, P]);

  await press(page, "n", "Shift+F");
  await cursorAt(page, "a.txt:30");
  await press(page, "r", "u");
  await page.getByText("Undid rejecting 1 hunk").waitFor();
  await task.hasStored([R, A, P, A, A]);

  await page.reload();
  await decided(page, 4, 5);
  await press(page, "Shift+U");
  await decided(page, 5, 5);
  await cursorAt(page, "a.txt:30");
  await press(page, "x");
  await task.hasStored([R, A, P, A, A]);
});

test("one hunk of a block, whitespace-only hunks and the rest of the listed files are each one action", async (t) => {
  const base = { "a.txt": numbered(40), "b.txt": numbered(5) };
  const edits = {
    "a.txt": numbered(40, { 5: "x", 7: "y", 20: "  line 20", 30: "line 30\t" }),
    "b.txt": numbered(6),
  };
  const task = await editedTask(t, base, edits);
  const page = await task.open();

  await button(page, "Reject this hunk").last().click();
  await block(page, "a.txt:20").getByText("Whitespace only").waitFor();
  await choose(page, "Decide many hunks", "Reject 2 whitespace-only hunks");
  await page.getByRole("textbox", { name: "Filter files" }).fill("a.t");
  await choose(page, "Decide many hunks", "Accept 1 undecided hunk");
  await task.hasStored([A, R, R, R, P]);
});

test("lines picked by mouse and by key are all that a verdict takes out", async (t) => {
  const task = await editedTask(t, undefined, { "new.txt": numbered(8) });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();

  await button(page, "Select line 4").hover();
  await page.mouse.down();
  await button(page, "Select line 5").hover();
  await page.mouse.up();
  await button(page, "Reject only these").click();
  await press(page, "Shift+ArrowDown", "ArrowDown", "r");
  await page.getByText("3 lines rejected, the rest accepted").waitFor();
  await task.hasStored([{ removed: [], added: [2, 4, 5] }], "rejectedLines");
  assert.deepEqual(await page.locator("[data-rejected]").allTextContents(), ["line 2", "line 4", "line 5"]);

  await task.repository.muster("review", "approve", task.id);
  assert.equal(task.worktree.read("new.txt"), "line 1\nline 3\nline 6\nline 7\nline 8\n");
});

test("a decision shows before the engine answers, and goes again if it never does", async (t) => {
  const task = await editedTask(t, undefined, { "new.txt": "new\n" });
  const page = await task.open();
  const held = [];
  await page.route("**/decisions", (route) => held.push(route));
  // A page that is already open may send a request or two before its routes apply.
  await page.reload();
  await cursorAt(page, "new.txt:1");

  await press(page, "a");
  await decided(page, 1, 1);
  await (await until("the request", () => held[0])).abort();
  await page.getByText("Muster's engine is not answering").waitFor();
  await decided(page, 0, 1);
});

test("a key decides what is on screen, not what the reader has scrolled away from", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": numbered(200), "b.txt": numbered(200) });
  const page = await task.open();
  await cursorAt(page, "a.txt:1");
  await diffOf(page).evaluate((list) => list.scrollTo(0, 5000));
  await cursorAt(page, "b.txt:1");
  await press(page, "a");
  await task.hasStored([P, A]);
});

test("the diff follows the worktree, and the line being read stays where it is", async (t) => {
  const everyTenth = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [10 * n + 5, `edit ${n}`]));
  const task = await editedTask(t, { "m.txt": numbered(400) }, { "m.txt": numbered(400, everyTenth) });
  const page = await task.open();
  await press(page, ...Array(20).fill("j"), "e");
  await cursorAt(page, "m.txt:205");
  await becomes(async () => (await linesOf(page, "context")).includes("line 210"), true);
  const height = async () => (await page.getByText("edit 20", { exact: true }).boundingBox())?.y;
  const before = await height();

  task.worktree.write({ "a.txt": numbered(50), "m.txt": `top\ntop\n${numbered(400, everyTenth)}` });
  await decided(page, 0, 42);
  await cursorAt(page, "m.txt:207");
  await becomes(height, before);
  assert.ok((await linesOf(page, "context")).includes("line 210"));
});

test("a decision made elsewhere shows, and only its file is read again", async (t) => {
  const task = await editedTask(t, { "a.txt": "a\n", "b.txt": "b\n" }, { "a.txt": "A\n", "b.txt": "B\n" });
  const [, second] = await task.repository.hunks(task.id);
  const page = await task.open();
  await decided(page, 0, 2);
  const reading = page.waitForRequest(/\/diff\/page\?.*path=b\.txt/);
  await task.repository.muster("hunk", "reject", task.id, second.id, "-m", "Not this one");
  await reading;
  await decided(page, 1, 2);
  await diffOf(page).getByText("Not this one").waitFor();
  assert.deepEqual(await linesOf(page, "added"), ["A", "B"]);
});
