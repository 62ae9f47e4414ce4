import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { test } from "node:test";
import { filesIn, lay, link } from "./disk.mjs";
import {
  begin,
  clone,
  decide,
  finish,
  keptCopies,
  repository,
  review,
  TWO_EDITS,
  warnings,
  world,
} from "./support.mjs";

/** A project with `library` as its submodule `lib`, pinned one commit before `newer`. */
function withSubmodule(library = repository({ "lib.txt": "v1\n" })) {
  const pinned = library.git("rev-parse", "HEAD");
  const newer = library.commit("Newer", { "lib.txt": "v2\n" });
  const project = repository(TWO_EDITS.base);
  project.git("submodule", "--quiet", "add", library.path, "lib");
  project.at("lib").git("checkout", "--quiet", pinned);
  project.commit("Add the library");
  project.git("submodule", "--quiet", "update", "--init", "--recursive");
  return { project, pinned, newer };
}

test("submodules are filled in at any depth, and are no part of the diff", async () => {
  const { project } = withSubmodule(withSubmodule().project);
  const task = await begin(project, TWO_EDITS.work);
  assert.equal(task.worktree.read("lib/lib/lib.txt"), "v1\n");
  assert.deepEqual(await warnings(task), []);
  await finish(task, TWO_EDITS);
});

test("a submodule that the user never initialised doesn't stop a task", async () => {
  await review({ ...TWO_EDITS, project: clone(withSubmodule().project) });
});

test("a rejected move of a submodule moves it back, so that it doesn't return", async () => {
  const { project, pinned, newer } = withSubmodule();
  const task = await begin(project, TWO_EDITS.work);
  task.worktree.at("lib").git("checkout", "--quiet", newer);
  await finish(task, { ...TWO_EDITS, hunks: [...TWO_EDITS.hunks, "reject lib"] });
  assert.equal(project.git("rev-parse", "main:lib"), pinned);
});

test("an accepted move of a submodule merges", async () => {
  const { project, newer } = withSubmodule();
  const { id, worktree } = await begin(project);
  project.git("config", "submodule.lib.ignore", "all");
  worktree.at("lib").git("checkout", "--quiet", newer);
  await project.muster("task", "complete", id);
  await decide({ project, id }, ["accept lib"]);
  await project.muster("review", "approve", id);
  await project.muster("merge", id);
  assert.equal(project.git("rev-parse", "main:lib"), newer);
});

test("a submodule that the agent adds merges", async () => {
  const library = repository({ "lib.txt": "v1\n" });
  const task = await begin(repository(TWO_EDITS.base));
  task.worktree.git("submodule", "--quiet", "add", library.path, "lib");
  await task.project.muster("task", "complete", task.id);
  await decide(task, ["accept .gitmodules", "accept lib"]);
  await task.project.muster("review", "approve", task.id);
  await task.project.muster("merge", task.id);
  task.project.git("submodule", "--quiet", "update", "--init");
  assert.equal(task.project.read("lib/lib.txt"), "v1\n");
});

test("a rejected removal of a submodule fills it in again", async () => {
  const task = await begin(withSubmodule().project, TWO_EDITS.work);
  lay(task.worktree, { lib: null });
  await finish(task, { ...TWO_EDITS, hunks: [...TWO_EDITS.hunks, "reject lib"] });
});

test("uncaptured work in a submodule is warned of before approval, and outlives the merge", async () => {
  const { project } = withSubmodule();
  const task = await begin(project, { ...TWO_EDITS.work, "lib/draft.txt": "uncaptured\n" });
  await project.muster("task", "complete", task.id);
  assert.deepEqual(await warnings(task), ["submodule lib"]);

  const { code, message } = await project.refusal("review", "approve", task.id);
  assert.equal(code, "uncaptured_work");
  assert.match(message, /lib/);

  await project.muster("review", "approve", task.id, "--force");
  await project.muster("merge", task.id);
  assert.ok(!task.worktree.exists() && !project.exists("lib/draft.txt"));
  assert.deepEqual(keptCopies("draft.txt"), ["uncaptured\n"]);
});

test("files in a submodule that isn't filled in are warned of", async () => {
  const task = await begin(clone(withSubmodule().project), { "lib/lost.txt": "uncaptured\n" });
  assert.deepEqual(await warnings(task), ["submodule lib"]);
});

test("a submodule's commit can't merge until it exists somewhere else", async () => {
  const { project, pinned } = withSubmodule();
  const { id, worktree } = await begin(project);
  const commit = worktree.at("lib").commit("Only here", { "lib.txt": "v3\n" });
  await project.muster("task", "complete", id);
  await project.muster("review", "approve", id);

  assert.match((await project.refusal("merge", id)).message, /submodule lib/);
  assert.equal(project.git("rev-parse", "main:lib"), pinned);

  worktree.at("lib").git("push", "--quiet", "origin", "HEAD:refs/heads/shared");
  await project.muster("merge", id);
  project.git("submodule", "--quiet", "update");
  assert.equal(project.at("lib").git("rev-parse", "HEAD"), commit);
});

test("deleting a task warns of a submodule's uncaptured work, and restoring brings it back", async () => {
  const { project } = withSubmodule();
  const { id, worktree } = await begin(project);
  const commit = worktree.at("lib").commit("Only here", { "lib.txt": "v3\n" });
  lay(worktree, { "lib/lib.txt": "v4, uncommitted\n", "lib/notes.txt": "untracked\n" });
  const files = filesIn(worktree);

  const { code, message } = await project.refusal("task", "delete", id);
  assert.equal(code, "uncaptured_work");
  assert.match(message, /lib/);

  await project.muster("task", "delete", id, "--force");
  const restored = project.at((await project.muster("task", "restore", id)).worktree);
  assert.deepEqual(filesIn(restored), files);
  assert.equal(restored.at("lib").git("rev-parse", "HEAD"), commit);
});

test("a restored task has the submodule that it added, and the ignored files of an inner one", async () => {
  const inner = withSubmodule(repository({ ".gitignore": "*.local\n" })).project;
  const { project, id, worktree } = await begin(withSubmodule(inner).project, {
    "lib/lib/my.local": "ignored\n",
  });
  worktree.git("submodule", "--quiet", "add", repository({ "new.txt": "new\n" }).path, "added");
  const [files, hunks] = [filesIn(worktree), await project.hunks(id)];

  await project.muster("task", "delete", id);
  const restored = project.at((await project.muster("task", "restore", id)).worktree);
  assert.deepEqual([filesIn(restored), await project.hunks(id)], [files, hunks]);
  assert.deepEqual(await warnings({ project, id }), []);
});

test("a rejected new submodule stays out of the merge", async () => {
  const task = await begin(repository(TWO_EDITS.base), TWO_EDITS.work);
  task.worktree.git("submodule", "--quiet", "add", repository({ "new.txt": "new\n" }).path, "lib");
  const hunks = ["reject .gitmodules", ...TWO_EDITS.hunks, "reject lib"];
  await finish(task, { ...TWO_EDITS, hunks, unmerged: { "lib/new.txt": "new\n" } });
});

test("a submodule whose folder has become a link is deleted in the diff", async () => {
  const project = repository({ "other/a.txt": "" });
  project.git("submodule", "--quiet", "add", repository({ "lib.txt": "" }).path, "vendor/lib");
  project.commit("Add the library");
  const { id } = await begin(project, { vendor: link("other") });
  const { tree } = await project.muster("diff", id);
  assert.equal(project.git("ls-tree", "-r", "--name-only", tree), ".gitmodules\nother/a.txt\nvendor");
});

test("a submodule outside a sparse checkout is no part of the diff", async () => {
  const project = repository({ ...TWO_EDITS.base, "near/b.txt": "" });
  project.git("submodule", "--quiet", "add", repository({ "lib.txt": "" }).path, "far/lib");
  project.commit("Add the library");
  await review({ ...TWO_EDITS, project: clone(project, "--sparse") });
});

test("a submodule's LFS files have their content, and don't count as work", async () => {
  world.git("lfs", "install", "--skip-repo");
  const library = repository({ ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "\0content" });
  const task = await begin(withSubmodule(library).project);
  assert.equal(task.worktree.read("lib/a.bin"), "\0content");
  utimesSync(`${task.worktree.path}/lib/a.bin`, 1, 1);
  assert.deepEqual(await warnings(task), []);
});
