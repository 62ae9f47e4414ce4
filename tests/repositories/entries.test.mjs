import assert from "node:assert/strict";
import { test } from "node:test";
import { executable, link } from "./disk.mjs";
import { begin, finish, keptCopies, repository, review } from "./support.mjs";

/** Twenty lines, enough for git to see a rename, with the `edited` ones in capitals. */
function poem(name, ...edited) {
  const line = (number) => `${name}, line ${number}\n`;
  const numbers = Array.from({ length: 20 }, (_, index) => index + 1);
  return numbers
    .map((number) => (edited.includes(number) ? line(number).toUpperCase() : line(number)))
    .join("");
}

test("a rename and its edits are decided apart", async () => {
  await review({
    base: { "old/moves": poem("rain"), "old/stays": poem("sunshine") },
    work: { old: null, "new/moves": poem("rain", 2, 9), "new/stays": poem("sunshine", 2, 9) },
    hunks: [
      "accept new/moves",
      "reject new/moves:2",
      "accept new/moves:9",
      "reject new/stays",
      "accept new/stays:2",
      "reject new/stays:9",
    ],
    result: { "old/moves": null, "new/moves": poem("rain", 9), "old/stays": poem("sunshine", 2) },
  });
});

test("a mode change and its file's edits are decided apart", async () => {
  await review({
    base: { a: "1\n", b: "2\n", c: executable("3\n"), d: "\0 4" },
    work: { a: executable("one\n"), b: executable("two\n"), c: "3\n", d: executable("\0 four") },
    hunks: ["accept a", "reject a:1", "reject b", "accept b:1", "reject c", "accept d", "reject d"],
    result: { a: executable("1\n"), b: "two\n", d: executable("\0 4") },
  });
});

test("symlinks are decided whole, and never followed", async () => {
  await review({
    base: { a: link("target"), b: link("target"), c: "file\n", d: link("target"), target: "kept\n" },
    work: {
      a: link("c"),
      b: link("c"),
      c: link("target"),
      d: "file now\n",
      e: link("nowhere"),
      f: link(".."),
    },
    hunks: ["accept a", "reject b", "reject c", "reject d", "accept e", "reject f"],
    result: { a: link("c"), e: link("nowhere") },
  });
});

test("empty files can be added, filled and emptied", async () => {
  await review({
    base: { emptied: "text\n", filled: "" },
    work: { emptied: "", filled: "words\n", unwanted: "", wanted: "" },
    hunks: ["reject emptied:1", "reject filled:0", "reject unwanted", "accept wanted"],
    result: { wanted: "" },
  });
});

test("an empty file's deletion can be rejected", async () => {
  await review({
    base: { "pkg/__init__.py": "", other: "1\n" },
    work: { pkg: null, other: "2\n" },
    hunks: ["accept other:1", "reject pkg/__init__.py"],
    result: { other: "2\n" },
  });
});

test("binaries are decided whole", async () => {
  const image = (fill) => `\x89PNG\r\n\x1a\n\0${fill.repeat(300)}`;
  await review({
    base: { a: image("\x01\n"), b: image("\x02\n"), c: image("\x03\n"), d: "text\n" },
    work: { a: image("\xf1\n"), b: image("\xf2\n"), c: null, d: image("\xf4\n"), e: image("\xf5\n") },
    hunks: ["accept a", "reject b", "reject c", "reject d", "accept e"],
    result: { a: image("\xf1\n"), e: image("\xf5\n") },
  });
});

test("a file that became a folder is one decision", async () => {
  await review({
    base: { a: "first\n", b: poem("moved inside"), "b.txt": "neighbour\n" },
    work: {
      a: null,
      "a/x": "x\n",
      "a/y/z": "z\n",
      b: null,
      "b/index": poem("moved inside"),
      "b/more": "m\n",
    },
    hunks: ["accept a", "reject b"],
    result: { a: null, "a/x": "x\n", "a/y/z": "z\n" },
  });
});

test("a folder that became a file or a symlink is one decision", async () => {
  await review({
    base: { "a/x": "1\n", "b/x": "2\n", "b/y/z": "3\n", "c/x": "4\n", "elsewhere/x": "5\n" },
    work: { a: "first\n", b: "second\n", c: link("elsewhere") },
    hunks: ["accept a", "reject b", "reject c"],
    result: { "a/x": null, a: "first\n" },
  });
});

test("an ignored file where a rejected deletion comes back is set aside, not overwritten", async () => {
  const project = repository({ "local.conf": "shared\n" });
  const { id, worktree } = await begin(project, {
    ".gitignore": "local.conf\n",
    "local.conf": "only copy\n",
  });
  worktree.git("rm", "--quiet", "--cached", "local.conf");
  await project.muster("task", "complete", id);
  await project.hunks(id);
  await project.muster("hunk", "reject", id, "--file", "local.conf");
  await project.muster("review", "request-changes", id);

  assert.equal(worktree.read("local.conf"), "shared\n");
  assert.deepEqual(keptCopies("local.conf").sort(), ["only copy\n", "shared\n"]);
});

test("a first file can be added to a repository whose only commit is empty", async () => {
  const task = await begin(repository({}), { a: "1\n", b: "2\n" });
  await finish(task, { hunks: ["accept a", "reject b"], result: { a: "1\n" } });
});
