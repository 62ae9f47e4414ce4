import assert from "node:assert/strict";
import { test } from "node:test";
import { cursorAt, editedTask, numbered, press } from "./diff-support.mjs";
import { button } from "./support.mjs";

test("a reason becomes a rule that marks other lines at once, and Settings removes it", async (t) => {
  const task = await editedTask(
    t,
    { "a.txt": numbered(60) },
    { "a.txt": numbered(60, { 5: "TODO", 30: "TODO too" }) },
  );
  const { repository: repo, id } = task;
  const [first] = await repo.hunks(id);
  await repo.muster("hunk", "reject", id, first.id, "-m", "Never leave a TODO");
  const page = await task.open();
  await press(page, "k");
  await cursorAt(page, "a.txt:5");

  await press(page, "Shift+W");
  const dialog = page.getByRole("dialog", { name: "Add a standing rule" });
  assert.equal(await dialog.getByLabel("Rule", { exact: true }).inputValue(), "Never leave a TODO");
  await dialog.getByLabel("Pattern").fill("TODO(");
  await button(dialog, "Add the rule").click();
  await dialog.getByText(/pattern is not valid/).waitFor();

  await page.reload();
  await cursorAt(page, "a.txt:5");
  await press(page, "Shift+W");
  assert.equal(await dialog.getByLabel("Pattern").inputValue(), "TODO(");
  await dialog.getByLabel("Pattern").fill("TODO");
  await button(dialog, "Add the rule").click();
  await page.getByText("Against a standing rule: Never leave a TODO").nth(1).waitFor();

  await page.goto(page.url().replace(/\/tasks?\/.*/, "/settings"));
  const section = page.getByRole("region", { name: "Standing rules" });
  await button(section, "Remove").click();
  await section.waitFor({ state: "detached" });
  assert.deepEqual(await repo.muster("rule", "list"), { rules: [] });
});
