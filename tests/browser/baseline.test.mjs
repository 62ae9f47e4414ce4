import assert from "node:assert/strict";
import { test } from "node:test";
import { configuredProject } from "./gates-support.mjs";
import { button, region } from "./support.mjs";

test("a check that fails on the target too says so, and one task is added to fix it", async (t) => {
  const { repository, completed, open } = await configuredProject(t, "checks.unit = 'cat a.txt; false'\n");
  const { id } = await completed("Edit a", { "a.txt": "task\n" });
  const board = await open();
  const needed = region(board, "Needs you · 1");
  await needed.getByText("Checks failed, on main too").waitFor();
  await button(needed, "Add a task to fix main").waitFor();

  const page = await open(`/tasks/${id}`);
  const checks = page.getByRole("region", { name: "Checks on revision" });
  await button(checks, "Output on main").click();
  assert.equal(await region(page, "Output").getByText("base").textContent(), "base");
  await page.keyboard.press("Escape");
  await button(checks, "Add a task to fix main").dblclick();
  await page.getByRole("heading", { name: "Fix the unit check on main" }).waitFor();
  assert.equal((await repository.muster("task", "list")).tasks.length, 2);

  await page.goBack();
  await checks.getByText("#2 is to fix it").waitFor();
  repository.commit("Move on", { "b.txt": "" });
  await checks.getByText("That branch has moved since").waitFor();
  await button(checks, "Update from main").click();
  await button(page.getByRole("dialog"), "Update").click();
  await checks.getByText("unit fails on main too, so no").waitFor();
});
