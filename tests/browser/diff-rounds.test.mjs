// Review that remembers: what was read once is not asked for again.

import assert from "node:assert/strict";
import { test } from "node:test";
import { demoWorld, RETRY } from "./demo-support.mjs";
import {
  becomes,
  block,
  choose,
  cursorAt,
  decided,
  editedTask,
  linesOf,
  numbered,
  press,
} from "./diff-support.mjs";
import { button, inState, openTask, region } from "./support.mjs";

async function requestChanges(page) {
  await press(page, "Shift+R");
  await page.getByRole("dialog").getByRole("textbox").fill("Nearly there");
  await press(page, "Control+Enter");
  await inState(page, "Needs fix");
}

test("in a second round, 28 of 30 hunks stay decided and only the 2 new ones ask for attention", async (t) => {
  const first = Object.fromEntries(Array.from({ length: 28 }, (_, n) => [10 * n + 5, `first ${n}`]));
  const task = await editedTask(t, { "a.txt": numbered(320) }, { "a.txt": numbered(320, first) });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  await press(page, ...Array(28).fill("a"));
  await decided(page, 28, 28);
  await requestChanges(page);

  task.worktree.write({ "a.txt": numbered(320, { ...first, 1: "second 1\nsecond 2", 300: "second 3" }) });
  await task.repository.muster("task", "complete", task.id);

  for (const reloaded of [false, true]) {
    if (reloaded) await page.reload();
    await decided(page, 28, 30);
    await page.getByText("28 hunks that you accepted in revision 1, unchanged since").waitFor();
    await becomes(() => linesOf(page, "added"), ["second 1", "second 2", "second 3"]);
    await becomes(() => page.getByText("New", { exact: true }).count(), 2);
  }

  await button(page, "Since my last review · 2").click();
  await cursorAt(page, "a.txt:1");
  assert.deepEqual(await linesOf(page, "added"), ["second 1", "second 2", "second 3"]);
  await press(page, "a", "a");
  await task.hasStored(Array(30).fill("accepted"));
});

test("a one-line fix in an accepted 400-line new file shows as one line, and rejecting it keeps the file", async (t) => {
  const task = await editedTask(t, undefined, { "new.txt": numbered(400) });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  await button(page, "Accept file").click();
  await requestChanges(page);

  task.worktree.write({ "new.txt": numbered(400, { 200: "line 200, fixed" }) });
  await task.repository.muster("task", "complete", task.id);
  await page.getByText("Edited since you accepted it in revision 1").waitFor();
  await decided(page, 0, 1);
  assert.deepEqual(await linesOf(page, "removed"), ["line 200"]);
  assert.deepEqual(await linesOf(page, "added"), ["line 200, fixed"]);

  await page.getByText("Show all of it").click();
  await page.getByText("line 1", { exact: true }).waitFor();
  await page.getByText("Show only the edit").click();
  await press(page, "r");
  await requestChanges(page);
  await becomes(() => task.worktree.read("new.txt"), numbered(400));
});

test("a rejected hunk that comes back is marked, with the reason it was rejected for", async (t) => {
  const edits = { "a.txt": numbered(30, { 5: "wanted", 20: "unwanted" }) };
  const task = await editedTask(t, { "a.txt": numbered(30) }, edits);
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  await press(page, "a", "w");
  await page.getByRole("textbox", { name: "Reason" }).fill("It hides the hang");
  await press(page, "Enter");
  await page.getByRole("textbox", { name: "Reason" }).waitFor({ state: "detached" });
  await requestChanges(page);
  await decided(page, 1, 1);

  task.worktree.write(edits);
  await block(page, "a.txt:20").getByText("Rejected before, and back").waitFor();
  await page.getByText("It hides the hang").waitFor();
  await task.hasStored(["accepted", "rejected"]);
});

test("any two revisions can be compared, and an earlier one restored and that undone", async (t) => {
  const task = await editedTask(t, { "a.txt": "base\n" }, {});
  for (const text of ["one\n", "two\n", "three\n"]) {
    task.worktree.write({ "a.txt": text });
    await task.repository.hunks(task.id);
  }
  const { revision: third } = await task.repository.muster("diff", task.id);
  const page = await task.open();
  const shows = (...lines) =>
    becomes(async () => [...(await linesOf(page, "removed")), ...(await linesOf(page, "added"))], lines);

  await choose(page, `Revision ${third}`, `Revision ${third - 1}`);
  await shows("base", "two");
  await choose(page, "From base", `Revision ${third - 2}`);
  await shows("one", "two");
  assert.equal(await button(page, "Accept").count(), 0);

  await button(page, `Restore revision ${third - 1}`).click();
  await shows("base", "two");
  assert.equal(task.worktree.read("a.txt"), "two\n");
  await button(page, "Undo").click();
  await shows("base", "three");
});

test("a hunk links to the turn that wrote it, and the way back leads to that hunk", async (t) => {
  const { world, demo } = await demoWorld(t);
  await demo.muster("task", "start", RETRY.id, "--wait");
  const page = await openTask(world, demo, RETRY.id);
  await page.getByRole("navigation", { name: "Files" }).getByText("retry.test.js").click();

  await block(page, "test/retry.test.js:1").getByRole("link", { name: "Turn 1" }).click();
  await region(page, "Agent log").waitFor();
  assert.match(page.url(), /log\?turn=1$/);
  await page.goBack();
  await cursorAt(page, "test/retry.test.js:1");
});

test("accepted changes that are gone hold up approval until each is agreed to or put back", async (t) => {
  const edits = { 3: "wanted", 12: "needless", 25: "kept" };
  const task = await editedTask(t, { "a.txt": numbered(30) }, { "a.txt": numbered(30, edits) });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  await press(page, "a", "a", "a");
  await task.hasStored(Array(3).fill("accepted"));
  task.worktree.write({ "a.txt": numbered(30, { 25: "kept" }) });

  const dropped = region(page, "Dropped changes");
  await dropped.getByText("+ wanted").waitFor();
  await press(page, "Shift+A");
  assert.ok(
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^Approve/ })
      .isDisabled(),
  );
  await press(page, "Escape");

  await button(dropped.getByRole("listitem", { name: "a.txt:3" }), "Put it back").dblclick();
  await dropped.getByText("1 change that you accepted is gone").waitFor();
  await button(dropped, "Agree").click();
  await dropped.waitFor({ state: "detached" });
  await decided(page, 2, 2);
  assert.equal(task.worktree.read("a.txt"), numbered(30, { 3: "wanted", 25: "kept" }));
  await press(page, "Shift+A");
  await inState(page, "Approved");
});

test("a fix to one line of a hunk is decided where it shows as new", async (t) => {
  const withLine10 = (text) => ({ "a.txt": numbered(20, { 10: text }) });
  const task = await editedTask(t, { "a.txt": numbered(20) }, withLine10("one\ntwo\nthree"));
  await task.repository.muster("task", "complete", task.id);
  await task.repository.muster("review", "request-changes", task.id, "-m", "Two in capitals");
  task.worktree.write(withLine10("one\nTWO\nthree"));
  const page = await task.open();
  await decided(page, 0, 1);
  await press(page, "s");
  await page.waitForURL(/since=review/);
  await press(page, "a");
  await task.hasStored(["accepted"]);
});
