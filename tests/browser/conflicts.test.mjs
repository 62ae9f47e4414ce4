import assert from "node:assert/strict";
import { test } from "node:test";
import { editedTask, numbered } from "./diff-support.mjs";
import { button, region } from "./support.mjs";

test("Changes shows each open conflict with its three versions, until a side is taken", async (t) => {
  const task = await editedTask(
    t,
    { "a.txt": numbered(9), "b.txt": "old\n", "c.bin": "\0base" },
    { "a.txt": numbered(9, { 4: "the task's line" }), "b.txt": null, "c.bin": "\0task" },
  );
  const { repository, worktree, id } = task;
  const upstream = { "a.txt": numbered(9, { 4: "main's line" }), "b.txt": "newer\n", "c.bin": "\0main" };
  repository.commit("Meanwhile", upstream);
  await repository.muster("task", "update", id);
  const page = await task.open();
  const conflicts = region(page, "Conflicts");

  await conflicts.getByText("3 conflicts with main").waitFor();
  for (const line of ["the task's line", "line 4", "main's line"])
    await conflicts.getByRole("figure").getByText(line).waitFor();
  assert.ok(await button(conflicts, "Keep as it stands").isDisabled());
  assert.equal(await page.getByText("no conflict").count(), 0);
  await button(conflicts, "Take both").dblclick();

  await conflicts.getByText("This task deleted it, and main changed it.").waitFor();
  assert.equal(await button(conflicts, "Take both").count(), 0);
  await button(conflicts, "Take mine").click();
  await conflicts.getByText("1 conflict with main").waitFor();
  await page.reload();
  await button(conflicts, "Take main's").click();
  await conflicts.waitFor({ state: "detached" });
  assert.deepEqual(
    [worktree.read("a.txt"), worktree.exists("b.txt"), worktree.read("c.bin")],
    [numbered(9, { 4: "the task's line\nmain's line" }), false, "\0main"],
  );
});
