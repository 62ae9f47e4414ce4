import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, decided, diffOf, editedTask, numbered, press } from "./diff-support.mjs";
import { button } from "./support.mjs";

const threadOf = (page) => diffOf(page).getByRole("article");

async function storedComments({ repository, id }) {
  const { comments } = await repository.muster("task", "show", id);
  return comments.map(({ text, file, line, endLine, resolved }) => [
    text,
    file,
    line,
    endLine ?? line,
    resolved,
  ]);
}

test("a draft survives a reload, and becomes a thread that is answered and resolved", async (t) => {
  const task = await editedTask(t, { "a.txt": numbered(20) }, { "a.txt": numbered(20, { 10: "x\ny" }) });
  const page = await task.open();
  const saved = page.waitForResponse((response) => response.request().postData()?.includes("this**?"));
  await press(page, "c");
  await page.keyboard.type("Why **this**?");
  await saved;

  await page.reload();
  const field = page.getByRole("textbox", { name: "Comment on a.txt:10–11" });
  await becomes(() => field.inputValue(), "Why **this**?");
  await field.press("Enter");
  assert.equal(await threadOf(page).locator("strong").textContent(), "this");
  await field.waitFor({ state: "detached" });

  await button(page, "Reply").click();
  await page.keyboard.type("Never mind");
  await press(page, "Enter");
  await threadOf(page).getByRole("paragraph").getByText("Never mind").waitFor();
  await button(page, "Resolve").click();
  await diffOf(page).getByText("Resolved").waitFor();
  assert.deepEqual(await storedComments(task), [
    ["Why **this**?", "a.txt", 10, 11, true],
    ["Never mind", "a.txt", 10, 11, true],
  ]);
  await task.hasStored(["pending"]);
});

test("an open thread follows its code, and stays in sight when that is folded or gone", async (t) => {
  const base = { "a.txt": numbered(20) };
  const task = await editedTask(t, base, { "a.txt": numbered(20, { 10: "doubtful" }), "b.txt": "b\n" });
  const page = await task.open();
  await button(page, "Comment on line 10").click();
  await page.keyboard.type("Is this safe?");
  await press(page, "Enter");
  await threadOf(page).waitFor();

  task.worktree.write({ "a.txt": numbered(20, { 1: "p\nq\nr", 10: "doubtful" }) });
  await decided(page, 0, 3);
  await becomes(
    () => page.locator("[data-index]:has(+ * article) [data-line]").allTextContents(),
    ["doubtful"],
  );

  await button(diffOf(page), "a.txt").click();
  await threadOf(page).getByText("a.txt:12").waitFor();
  await page.getByRole("textbox", { name: "Filter files" }).fill("b.txt");
  await threadOf(page).waitFor({ state: "detached" });

  task.worktree.write(base);
  await threadOf(page).getByText("Code has changed").waitFor();
  await threadOf(page).getByText("doubtful").waitFor();
});

test("typing a comment decides nothing, though the reader scrolls away and the worktree changes", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": numbered(500) });
  const page = await task.open();
  await button(page, "Comment on line 3").click();
  await page.keyboard.type("a ");
  await diffOf(page).evaluate((list) => list.scrollTo(0, 6000));
  await page.getByText("line 300", { exact: true }).waitFor();
  task.worktree.write({ "0.txt": "first\n" });
  await decided(page, 0, 2);
  await page.keyboard.type("rare case\n");

  await becomes(() => storedComments(task), [["a rare case", "a.txt", 3, 3, false]]);
  await task.hasStored(["pending", "pending"]);
});
