import assert from "node:assert/strict";
import { test } from "node:test";
import { decided, editedTask, press } from "./diff-support.mjs";
import { button, card, chooseFromMenu, createFastWorld, inState, openTask, region } from "./support.mjs";

test("a conflict merges nothing, and the task merges once it is sent back and resolved", async (t) => {
  const task = await editedTask(t, { "a.txt": "base\n" }, { "a.txt": "task\n" });
  const { repository, worktree } = task;
  const moved = repository.commit("Meanwhile", { "a.txt": "main\n" });
  const page = await task.open();
  const dialog = page.getByRole("dialog");

  await button(page, "Complete").click();
  await button(page, "Approve").click();
  await dialog.getByText("Lets in 1 hunk that you haven't read").waitFor();
  await button(dialog, "Approve").click();
  await button(page.getByRole("banner"), "Merge").click();
  await button(dialog, "Merge").click();
  await region(page, "Merge").getByText("conflicts with main in a.txt").waitFor();
  assert.equal(repository.git("rev-parse", "main"), moved);
  await button(page, "Update from main").click();
  await dialog.getByText("the task goes back for you to resolve").waitFor();
  await button(dialog, "Update").click();
  await inState(page, "Needs fix");
  await page.getByRole("note").getByText("Stops the merge").first().waitFor();
  assert.equal(await button(page, "Waive…").count(), 0);

  worktree.write({ "a.txt": "both\n" });
  await page.locator("[data-line=added]", { hasText: "both" }).waitFor();
  await button(page, "Complete").click();
  await inState(page, "Review");
  // A trial click waits until the button, and so its key, is enabled.
  await button(page, "Approve").click({ trial: true });
  await press(page, "a", "Shift+M");
  await button(page, "1 merged").waitFor();
  assert.equal(repository.read("a.txt"), "both\n");
});

test("an approval never covers what changed while its dialog was open", async (t) => {
  const task = await editedTask(t, { "a.txt": "base\n" }, { "a.txt": "task\n" });
  await task.repository.muster("task", "complete", task.id);
  const page = await task.open();
  const dialog = page.getByRole("dialog");

  await button(page, "Approve").click();
  await dialog.getByLabel("Comment, if any").fill("Looks right");
  task.worktree.write({ "b.txt": "late\n" });
  await button(dialog, "Approve").click();
  await button(dialog, "Read the new changes").click();
  await decided(page, 0, 2);
  assert.deepEqual((await task.repository.muster("task", "show", task.id)).approvedBy, []);

  await button(page, "Approve").click();
  assert.equal(await dialog.getByLabel("Comment, if any").inputValue(), "Looks right");
});

test("deleting a blocker asks first, and restoring it brings its files back", async (t) => {
  const task = await editedTask(t, { "a.txt": "base\n" }, { "new.txt": "unsaved\n" });
  await task.repository.muster("task", "add", "Comes after", "--blocked-by", task.id);
  const page = await task.open();

  await chooseFromMenu(page, "Delete");
  await button(page, "Delete anyway").click();
  await button(page, "1 deleted").click();
  assert.equal(task.worktree.exists(), false);

  await button(card(page, "A task"), "Restore").click();
  await card(region(page, "In progress"), "A task").waitFor();
  await card(page, "Comes after").getByText("Waits for #1").waitFor();
  assert.equal(task.worktree.read("new.txt"), "unsaved\n");
});

test("closing over uncommitted work in a submodule asks first", async (t) => {
  const world = createFastWorld(t);
  const library = world.repository({ "lib.txt": "old\n" }, { name: "library" });
  const repository = await world.project();
  repository.git("submodule", "--quiet", "add", library.path, "vendor");
  repository.commit("Add the library");
  const { id, worktree } = await repository.manualTask();
  worktree.write({ "vendor/lib.txt": "new\n" });
  const page = await openTask(world, repository, id);

  await chooseFromMenu(page, "Close without merging");
  await button(page, "Close task").click();
  await page.getByRole("dialog", { name: "Some work is not in the diff" }).waitFor();
  assert.equal(worktree.read("vendor/lib.txt"), "new\n");
  await button(page, "Close anyway").click();
  await inState(page, "Closed");
});
