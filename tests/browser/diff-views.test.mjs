import assert from "node:assert/strict";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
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
import { button } from "./support.mjs";

const TALL = { viewport: { width: 1456, height: 2000 } };

const square = (size) => `<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}"/>\n`;

const styleOf = (locator, property) =>
  locator.evaluate((element, name) => getComputedStyle(element)[name], property);

test("code has syntax colours and marked words, context opens, and a split view is remembered", async (t) => {
  const source = (wait) => `${"// filler\n".repeat(50)}fn main() {\n    sleep(${wait});\n}\n`;
  const task = await editedTask(t, { "a.rs": source(30) }, { "a.rs": source(600) });
  const page = await task.open(TALL);
  const word = (text) => diffOf(page).locator("[data-line]").getByText(text, { exact: true }).first();

  const plain = await styleOf(page.locator("body"), "color");
  assert.notEqual(await styleOf(word("fn"), "color"), plain);
  assert.notEqual(
    await styleOf(word("600"), "backgroundColor"),
    await styleOf(word("sleep"), "backgroundColor"),
  );

  const context = async () => (await linesOf(page, "context")).length;
  await button(page, "Show the previous 20 lines").click();
  await becomes(context, 24);
  await button(page, "Show 28 lines").click();
  await becomes(context, 52);

  await press(page, "v");
  await page.reload();
  const [before, after] = [await word("30").boundingBox(), await word("600").boundingBox()];
  assert.ok(before.y === after.y && before.x < after.x, "the two versions of the line are side by side");
});

test("search reaches lines that are far off or folded", async (t) => {
  const edits = { "a.txt": numbered(5000, { 4000: "a needle" }), "package-lock.json": '{ "needle": 1 }\n' };
  const page = await (await editedTask(t, undefined, edits)).open();

  await press(page, "n");
  await page.getByText("This file is generated").waitFor();
  await press(page, "p", "/");
  await page.keyboard.type("needle");
  await page.getByText("1 of 2", { exact: true }).waitFor();
  await page.getByText("a needle").waitFor();
  await press(page, "Enter", "Escape");
  await cursorAt(page, "package-lock.json:1");
  await page.getByText('{ "needle": 1 }').waitFor();
  assert.ok((await page.locator("[data-line]").count()) < 100, "only the rows on screen are in the page");
});

test("each kind of whole-file change is shown and can be decided", async (t) => {
  const base = {
    "gone.txt": "gone\n",
    "old.txt": numbered(9),
    "run.sh": "run\n",
    swap: "file\n",
    "a.svg": square(10),
  };
  const task = await editedTask(t, base, {
    "a.svg": square(20),
    "data.bin": Buffer.from([0, 1, 2]),
    "empty.txt": "",
    "gone.txt": null,
    "old.txt": null,
    "renamed.txt": numbered(9),
    swap: null,
    "swap/inner.txt": "inner\n",
  });
  chmodSync(join(task.worktree.path, "run.sh"), 0o755);
  symlinkSync("run.sh", join(task.worktree.path, "link"));
  const page = await task.open(TALL);

  await page.getByText("10 × 10").waitFor();
  await page.getByText("20 × 20").waitFor();
  await button(page, "old.txt → renamed.txt").waitFor();
  const wholeFile = (await task.repository.hunks(task.id)).filter((hunk) => hunk.kind === "file");
  assert.equal(wholeFile.length, 7);
  for (const { path, label } of wholeFile) await block(page, `${path}:1`).getByText(label).waitFor();

  await press(page, ...Array(8).fill("a"));
  await task.hasStored(Array(8).fill("accepted"));
});

test("changes with no look of their own are named", async (t) => {
  const base = { "a.txt": "same\n", "b.txt": "same\n", "c.txt": "safe\n" };
  const edits = { "a.txt": "same\r\n", "b.txt": "same", "c.txt": "sa\u202efe\n" };
  const page = await (await editedTask(t, base, edits)).open();
  const signs = () =>
    page.locator("[data-line] [role=img]").evaluateAll((all) => all.map((sign) => sign.ariaLabel));
  await becomes(signs, ["LF", "CRLF", "No newline at end", "U+202E"]);
});

test("markup in a path, a line or a comment stays text", async (t) => {
  const markup = "<img src=x onerror=document.title=1><b>bold";
  const task = await editedTask(t, undefined, { [`${markup}.html`]: `${markup}\n` });
  await task.repository.muster("comment", task.id, markup, "--file", `${markup}.html`, "--line", 1);
  const page = await task.open();

  await diffOf(page).getByRole("article").getByText(markup).waitFor();
  await button(diffOf(page), `${markup}.html`).waitFor();
  assert.deepEqual(await linesOf(page, "added"), [markup]);
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("an empty diff says so until there is an edit, which opens in the editor", async (t) => {
  const task = await editedTask(t, undefined, { "a.txt": "a\n" }, { MUSTER_EDITOR: "rm -f" });
  const page = await task.open();
  await press(page, "o");
  await page.getByText("No changes yet").waitFor();
  task.worktree.write({ "b.txt": "b\n" });
  await decided(page, 0, 1);
});

test("a huge diff is read as it is reached, by the tree, the keys, scrolling and search", async (t) => {
  const names = Array.from({ length: 120 }, (_, index) => `f${String(index).padStart(3, "0")}.txt`);
  const filesWith = (edits) => Object.fromEntries(names.map((name) => [name, numbered(200, edits(name))]));
  const run = (name, line) => `${name} at ${line}${"\nmore".repeat(40)}`;
  const task = await editedTask(
    t,
    filesWith(() => ({})),
    filesWith((name) => ({ 20: run(name, 20), 100: run(name, 100), 180: run(name, 180) })),
  );
  await task.repository.muster("comment", task.id, "Far down", "--file", "f090.txt", "--line", 20);
  const page = await task.open();
  const isInView = (text) =>
    becomes(async () => {
      const [line, list] = [
        await diffOf(page).getByText(text).boundingBox(),
        await diffOf(page).boundingBox(),
      ];
      return line.y > list.y && line.y < list.y + list.height;
    }, true);

  await page.getByRole("navigation", { name: "Files" }).getByText("f022.txt").click();
  await isInView("f022.txt at 20");
  await press(page, ...Array(30).fill("n"), "k");
  await isInView("f051.txt at 180");
  await press(page, "r");
  await decided(page, 1, 360);
  const rejected = async () =>
    (await task.repository.hunks(task.id)).find((it) => it.decision === "rejected");
  await becomes(async () => (await rejected())?.added.split("\n")[0], "f051.txt at 180");

  await diffOf(page).evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await cursorAt(page, "f119.txt:260");
  await press(page, "/");
  await page.keyboard.type("f090.txt at 20");
  await isInView("Far down");
  await press(page, "Escape");
  await isInView("f090.txt at 20");
});
