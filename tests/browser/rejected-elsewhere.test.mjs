import assert from "node:assert/strict";
import { test } from "node:test";
import { completedTask, decide } from "../support/tasks.mjs";
import { editedTask, linesOf } from "./diff-support.mjs";

test("a line that was rejected in another task says so, and leads to that task", async (t) => {
  const edits = { "b.js": "function upload() {\n  // TODO: handle errors\n  send();\n}\n" };
  const task = await editedTask(t, { "a.txt": "a\n" }, edits);
  const earlier = await completedTask(
    task.repository,
    { "a.js": "// TODO: handle errors\n" },
    "Retry uploads",
  );
  await decide(task.repository, earlier.id, "reject", "TODO", "-m", "Never leave TODO comments here");

  const page = await task.open();
  const note = page.getByRole("note", { name: "Rejected in another task" });
  await note.getByText("Never leave TODO comments here").waitFor();
  await note.getByRole("link", { name: "#2 Retry uploads" }).click();
  await page.getByRole("button", { name: "Edit the reason" }).waitFor();
  assert.equal((await linesOf(page, "added")).length, 1);
  assert.equal(await note.count(), 0);
});
