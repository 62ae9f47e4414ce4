import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { filesIn, lay, stored } from "./disk.mjs";
import { begin, clone, finish, repository, review, TWO_EDITS, vacant, world } from "./support.mjs";

world.git("lfs", "install", "--skip-repo");

const LFS = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };

function pointer(content) {
  const oid = createHash("sha256").update(content, "latin1").digest("hex");
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`;
}

test("LFS files have their content on disk, are decided whole, and merge as pointers", async () => {
  const base = { ...LFS, "a.bin": "\0first", "b.bin": "\0second", "c.bin": "\0third" };
  const task = await begin(repository(base));
  assert.deepEqual(filesIn(task.worktree), base);

  lay(task.worktree, { "a.bin": "\0first, edited", "b.bin": "\0spoilt", "c.bin": null, "d.bin": "text\n" });
  await finish(task, {
    hunks: ["accept a.bin", "reject b.bin", "reject c.bin", "accept d.bin"],
    result: { "a.bin": "\0first, edited", "d.bin": "text\n" },
  });
  assert.equal(stored(task.project, "a.bin"), pointer("\0first, edited"));
  assert.equal(stored(task.project, "b.bin"), pointer("\0second"));
  assert.equal(stored(task.project, "d.bin"), pointer("text\n"));
});

test("an LFS file that a task merged can be pushed", async () => {
  const remote = vacant();
  world.git("init", "--quiet", "--bare", remote.path);
  const project = repository({ ...LFS, "a.bin": "\0first" });
  project.git("remote", "add", "origin", `file://${remote.path}`);
  await review({
    project,
    work: { "a.bin": "\0spoilt", "b.bin": "\0new" },
    hunks: ["reject a.bin", "accept b.bin"],
    result: { "b.bin": "\0new" },
  });
  project.git("push", "--quiet", "origin", "main");
  assert.deepEqual(filesIn(clone(remote)), filesIn(project));
});

test("an LFS file that can't be fetched stops the start, and is named", async () => {
  const project = repository({ ...LFS, "lost.bin": "\0content" });
  lay(project, { ".git/lfs/objects": null });
  await project.muster("project", "add");
  const { id } = await project.muster("task", "add", "A task");

  const { code, message } = await project.refusal("task", "start", id, "--manual");
  assert.equal(code, "missing_object");
  assert.match(message, /lost\.bin/);
  assert.equal(project.git("branch", "--format=%(refname:short)"), "main");
});

test("a clean and smudge filter stands between the files and the commit", async () => {
  const rot13 = "tr A-Za-z N-ZA-Mn-za-m";
  const { project } = await review({
    ...TWO_EDITS,
    base: { ...TWO_EDITS.base, ".gitattributes": "*.txt filter=rot13\n" },
    config: { "filter.rot13.clean": rot13, "filter.rot13.smudge": rot13, "filter.rot13.required": "true" },
  });
  assert.equal(stored(project, "a.txt"), "bar\ngjb\nGUERR\n");
});

test("a file that its filter stores as a binary is decided whole", async () => {
  await review({
    base: { ".gitattributes": "*.txt filter=zip\n", "a.txt": "a\n", "b.txt": "b\n" },
    config: { "filter.zip.clean": "gzip -n", "filter.zip.smudge": "gzip -d" },
    work: { "a.txt": "A\n", "b.txt": "B\n" },
    hunks: ["accept a.txt", "reject b.txt"],
    result: { "a.txt": "A\n" },
  });
});

test("a merge onto a target that has moved uses the repository's merge driver", async () => {
  const project = repository({ ".gitattributes": "NEWS merge=sorted\n", NEWS: "b\n" });
  project.git("config", "merge.sorted.driver", "sort -u -o %A %A %B");
  const { id } = await begin(project, { NEWS: "b\na\n" });
  project.commit("Meanwhile", { NEWS: "b\nc\n" });
  await project.muster("task", "complete", id);
  await project.muster("review", "approve", id);
  await project.muster("merge", id);
  assert.equal(project.read("NEWS"), "a\nb\nc\n");
});
