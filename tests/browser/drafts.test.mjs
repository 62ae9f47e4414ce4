// Nothing that was typed is lost: not to Esc, a reload, a second tab or a verdict.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, cursorAt, editedTask, linesOf, press } from "./diff-support.mjs";
import { button, card, chooseFromMenu, createFastWorld, inState, openBoard, openTask } from "./support.mjs";

const field = (page, name) => page.getByRole("textbox", { name, exact: true });

async function boardWithTask(t) {
  const world = createFastWorld(t);
  const repository = await world.project();
  await repository.muster("task", "add", "First", "--description", "As it was");
  return { world, repository };
}

test("a new task keeps every field through Esc and a reload, and Enter in Labels doesn't create it", async (t) => {
  const { world, repository } = await boardWithTask(t);
  const page = await openBoard(world, repository);
  await card(page, "First").waitFor();
  await press(page, "c");
  await field(page, "Title").fill("Second");
  await field(page, "Labels").fill("bug, docs");
  await field(page, "Labels").press("Enter");
  await press(page, "Escape");
  await page.reload();
  await card(page, "First").waitFor();
  assert.equal((await repository.muster("task", "list")).tasks.length, 1);

  await press(page, "c");
  assert.equal(await field(page, "Labels").inputValue(), "bug, docs");
  await button(page, "Discard draft").click();
  await press(page, "c");
  assert.equal(await field(page, "Title").inputValue(), "");
});

test("an edit outlasts Esc, and a clash with another one shows both before anything is saved", async (t) => {
  const { world, repository } = await boardWithTask(t);
  const page = await openTask(world, repository, 1);
  await chooseFromMenu(page, "Edit…");
  await field(page, "Description").fill("Mine");
  await press(page, "Escape");
  await repository.muster("task", "edit", 1, "--description", "Theirs");

  await chooseFromMenu(page, "Edit…");
  await becomes(() => page.getByRole("dialog").locator("dd").allTextContents(), ["Theirs", "Mine"]);
  assert.equal(await page.getByRole("button", { name: "Save" }).last().isDisabled(), true);
  await button(page, "Keep mine").click();
  await button(page, "Save").click();
  await becomes(async () => (await repository.muster("task", "show", 1)).description, "Mine");

  const stale = { description: "Late", before: { description: "Theirs" } };
  await assert.rejects(world.api("PATCH", "/api/projects/1/tasks/1", stale), /edit_clash/);
});

test("a comment that is written in two browsers keeps both texts", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n" });
  const [one, other] = [await task.open(), await task.open()];
  const comment = (page) => page.getByRole("textbox", { name: "Comment on a.txt" });
  for (const page of [one, other]) await press(page, "c");
  await other.route("**/drafts", (route) => route.abort());
  await comment(other).fill("From the");
  await comment(one).fill("From one");
  const drafts = () => task.world.api("GET", `/api/projects/1/tasks/${task.id}/drafts`);
  await becomes(async () => (await drafts()).drafts.length, 1);
  await other.unroute("**/drafts");
  await comment(other).fill("From the other");
  await becomes(() => comment(other).inputValue(), "From one\n\nFrom the other");
});

test("a reason outlasts a reload and an edit of its hunk", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "one\n" });
  const page = await task.open();
  await cursorAt(page, "a.txt:1");
  await press(page, "w");
  await field(page, "Reason").fill("Not this");
  await page.reload();
  assert.equal(await field(page, "Reason").inputValue(), "Not this");

  task.worktree.write({ "a.txt": "two\n" });
  await becomes(() => linesOf(page, "added"), ["two"]);
  await page.getByText("The hunk has been edited").waitFor();
  await field(page, "Reason").press("Escape");
  await button(page.getByRole("note", { name: "Unsent reason" }), "Reject with it…").click();
  await field(page, "Reason").press("Enter");
  await task.hasStored(["Not this"], "reason");
});

test("an unsent comment shows in the tree, and the verdict sends it", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n" });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  await cursorAt(page, "a.txt:1");
  await press(page, "c");
  await page.getByRole("textbox", { name: "Comment on a.txt" }).fill("Rename it");
  await press(page, "Escape");
  await page.getByRole("navigation", { name: "Files" }).getByLabel("1 unsent comment").waitFor();

  await press(page, "Shift+R");
  await page.getByRole("dialog").getByText("You have 1 unsent comment").waitFor();
  await press(page, "ControlOrMeta+Enter");
  await inState(page, "Needs fix");
  const { comments } = await task.repository.muster("task", "show", task.id);
  assert.deepEqual(
    comments.map(({ text, file }) => [text, file]),
    [["Rename it", "a.txt"]],
  );
});
