import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { utf8 } from "./disk.mjs";
import { begin, repository, review, TWO_EDITS, vacant } from "./support.mjs";

const NAMES = [
  { kind: "spaces", name: "my docs/ read me " },
  { kind: "CJK", name: utf8("文档/说明"), shown: "文档/说明" },
  { kind: "brackets", name: "[a]" },
  { kind: "a leading dash", name: "--force" },
  { kind: "pathspec magic", name: ":(top)*" },
  { kind: "quotes and a line break", name: 'a"b\\c\td\ne' },
  // The file systems of macOS refuse such a name.
  { kind: "invalid UTF-8", name: "caf\xe9", shown: "caf\\xE9", skip: process.platform === "darwin" },
];

for (const { kind, name, shown = name, skip } of NAMES) {
  test(`a path with ${kind} can be edited, added and deleted`, { skip }, async () => {
    await review({
      // As a pattern, `[a].edited` would name the last of these.
      base: { [`${name}.edited`]: TWO_EDITS.base["a.txt"], [`${name}.gone`]: "old\n", "a.edited": "other\n" },
      work: {
        [`${name}.edited`]: TWO_EDITS.work["a.txt"],
        [`${name}.gone`]: null,
        [`${name}.new`]: "wanted\n",
        [`${name}.stray`]: "unwanted\n",
      },
      hunks: [
        `reject ${shown}.edited:1`,
        `accept ${shown}.edited:3`,
        `reject ${shown}.gone`,
        `accept ${shown}.new`,
        `reject ${shown}.stray`,
      ],
      result: { [`${name}.edited`]: TWO_EDITS.result["a.txt"], [`${name}.new`]: "wanted\n" },
    });
  });
}

test("a file is decided by the name that the diff shows, and no other file with it", async () => {
  const names = NAMES.filter(({ skip }) => !skip);
  const work = Object.fromEntries(names.map(({ name, kind }) => [name, `${kind}\n`]));
  const { project, id } = await begin(repository(TWO_EDITS.base), { ...work, a: "not [a]\n" });
  await project.hunks(id);
  for (const [index, { name, shown = name }] of names.entries()) {
    const { rejected } = await project.muster("hunk", "reject", id, "--file", shown);
    assert.equal(rejected, index + 1, shown);
  }
});

test("the repository's own path may have spaces, CJK and brackets", async () => {
  const project = vacant().at("../my [项目]: one");
  renameSync(repository(TWO_EDITS.base).path, project.path);
  await review({ ...TWO_EDITS, project });
});
