import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { needsGit } from "../support/prerequisites.mjs";
import { filesIn, lay, stored } from "./disk.mjs";
import {
  begin,
  clone,
  decide,
  finish,
  repository,
  review,
  status,
  TWO_EDITS,
  vacant,
  world,
} from "./support.mjs";

/** A repository with some history, that serves partial clones. */
function upstream() {
  const source = repository({ "a.txt": "draft\n" }, { config: { "uploadpack.allowFilter": "true" } });
  source.commit("Second", { "a.txt": "second draft\n", "far/b.txt": "b\n" });
  source.commit("Third", TWO_EDITS.base);
  return source;
}

/** Decides TWO_EDITS and merges them, where `finish` can't because the checkout isn't the task's base. */
async function mergeTwoEdits(task) {
  await task.project.muster("task", "complete", task.id);
  await decide(task, TWO_EDITS.hunks);
  await task.project.muster("review", "approve", task.id);
  await task.project.muster("merge", task.id);
  assert.equal(stored(task.project, "a.txt"), TWO_EDITS.result["a.txt"]);
}

for (const [kind, options] of [
  ["a cone", ["--cone", "near"]],
  ["a sparse index", ["--cone", "--sparse-index", "near"]],
  ["patterns", ["--no-cone", "/a.txt", "/near/"]],
]) {
  test(`a sparse checkout with ${kind} stays sparse, and loses nothing outside it`, async () => {
    const project = repository({ ...TWO_EDITS.base, "near/b.txt": "b\n", "far/c.txt": "c\n" });
    project.git("sparse-checkout", "set", ...options);
    const { id, worktree } = await begin(project);
    assert.deepEqual(Object.keys(filesIn(worktree)), ["a.txt", "near/b.txt"]);

    lay(worktree, { ...TWO_EDITS.work, "far/c.txt": "spoilt\n", "far/new": "new\n", "far/stray": "stray\n" });
    await project.muster("task", "complete", id);
    await decide({ project, id }, [
      ...TWO_EDITS.hunks,
      "reject far/c.txt:1",
      "accept far/new",
      "reject far/stray",
    ]);
    await project.muster("review", "approve", id);
    await project.muster("merge", id);

    assert.deepEqual(filesIn(project), { ...TWO_EDITS.result, "near/b.txt": "b\n" });
    project.git("sparse-checkout", "disable");
    const outside = { "far/c.txt": "c\n", "far/new": "new\n" };
    assert.deepEqual(filesIn(project), { ...TWO_EDITS.result, "near/b.txt": "b\n", ...outside });
  });
}

for (const [kind, option] of [
  ["a shallow clone", "--depth=1"],
  ["a clone without blobs", "--filter=blob:none"],
  ["a clone without trees", "--filter=tree:0"],
]) {
  test(`${kind} is reviewed and merged`, async () => {
    await review({ ...TWO_EDITS, project: clone(upstream(), option) });
  });

  test(`${kind} merges into a target that has moved and isn't checked out`, async () => {
    const project = clone(upstream(), option);
    const task = await begin(project, TWO_EDITS.work);
    const tip = project.commit("Meanwhile", { "c.txt": "c\n" });
    project.git("switch", "--quiet", "--create", "elsewhere");
    await mergeTwoEdits(task);
    assert.equal(project.git("rev-parse", "main^"), tip);
    assert.equal(stored(project, "c.txt"), "c\n");
  });
}

test("a partial clone fetches the blobs that a diff needs", async () => {
  const source = upstream();
  source.git("switch", "--quiet", "--create", "feature");
  source.commit("Feature", { "far/b.txt": "B\n" });
  source.git("switch", "--quiet", "main");
  const project = clone(source, "--filter=blob:none", "--sparse");
  await project.muster("project", "add");
  const { id } = await project.muster("task", "add", "Feature", "--from", "origin/feature");
  const [{ path, removed, added }] = await project.hunks(id);
  assert.deepEqual({ path, removed, added }, { path: "far/b.txt", removed: "b\n", added: "B\n" });
});

test("an object that can't be fetched is refused by its cause, and works once it can", async () => {
  const source = upstream();
  source.git("branch", "old", "main~2");
  const project = clone(source, "--filter=blob:none");
  project.git("branch", "--quiet", "old", "origin/old");
  await project.muster("project", "add");
  const { id } = await project.muster("task", "add", "On the old branch", "--target", "old");

  renameSync(source.path, `${source.path}-away`);
  const { code, message } = await project.refusal("task", "start", id, "--manual");
  assert.equal(code, "missing_object");
  assert.match(message, /can't fetch/);
  assert.equal(project.git("branch", "--format=%(refname:short)"), "main\nold");
  assert.equal((await project.muster("task", "show", id)).status, "pending");

  renameSync(`${source.path}-away`, source.path);
  const { worktree } = await project.muster("task", "start", id, "--manual");
  assert.equal(project.at(worktree).read("a.txt"), "draft\n");
});

test("reftable works", needsGit(world, 45), async () => {
  await review({ ...TWO_EDITS, init: ["--ref-format=reftable"] });
});

test("a split index works", async () => {
  const project = repository(TWO_EDITS.base, { config: { "core.splitIndex": "true" } });
  const task = await begin(project, TWO_EDITS.work);
  task.worktree.git("add", "--all");
  assert.notEqual(task.worktree.git("rev-parse", "--shared-index-path"), "");
  await finish(task, TWO_EDITS);
});

test("objects that are packed, or borrowed from another repository, are read", async () => {
  const source = upstream();
  source.git("gc", "--quiet");
  await review({ ...TWO_EDITS, project: clone(source, "--reference", source.path) });
});

test("a project may itself be a linked worktree", async () => {
  const [main, project] = [repository(TWO_EDITS.base), vacant()];
  main.git("switch", "--quiet", "--create", "elsewhere");
  main.git("worktree", "add", "--quiet", project.path, "main");
  await review({ ...TWO_EDITS, project });
  assert.deepEqual([filesIn(main), status(main)], [TWO_EDITS.base, ""]);
});

test("a project may be a worktree of a bare repository", async () => {
  const project = vacant();
  clone(upstream(), "--bare").git("worktree", "add", "--quiet", project.path, "main");
  await review({ ...TWO_EDITS, project });
});

test("a project may itself be a submodule", async () => {
  const parent = repository({});
  parent.git("submodule", "--quiet", "add", upstream().path, "inner");
  await review({ ...TWO_EDITS, project: parent.at("inner") });
});

test("a user's diff, colour, status and merge settings change nothing", async () => {
  const order = vacant().path;
  world.write({ [order]: "z.txt\n" });
  await review({
    config: {
      "color.ui": "always",
      "color.diff": "always",
      "color.status": "always",
      "core.abbrev": "4",
      "core.pager": "false",
      "diff.algorithm": "patience",
      "diff.context": "9",
      "diff.external": "false",
      "diff.interHunkContext": "9",
      "diff.noprefix": "true",
      "diff.orderFile": order,
      "diff.renames": "copies",
      "diff.upper.textconv": "tr a-z A-Z <",
      "feature.manyFiles": "true",
      "status.branch": "true",
      "status.showUntrackedFiles": "no",
      "merge.ff": "false",
      "merge.verifySignatures": "true",
      "branch.main.mergeOptions": "--no-commit --squash",
    },
    base: { ...TWO_EDITS.base, ".gitattributes": "*.txt diff=upper\n" },
    work: { ...TWO_EDITS.work, "z.txt": TWO_EDITS.base["a.txt"] },
    hunks: [...TWO_EDITS.hunks, "accept z.txt"],
    result: { ...TWO_EDITS.result, "z.txt": TWO_EDITS.base["a.txt"] },
  });
});

test("a SHA-256 repository is refused by its cause", async () => {
  const project = repository(TWO_EDITS.base, { init: ["--object-format=sha256"] });
  const { code, message } = await project.refusal("project", "add");
  assert.equal(code, "unsupported_repository");
  assert.match(message, /SHA-256/);
});
