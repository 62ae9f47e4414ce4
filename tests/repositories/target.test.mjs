import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { approved, clone, repository } from "./support.mjs";

/** Its default branch is `develop`, and its `main` is old. */
function remote() {
  const origin = repository({ "a.txt": "old\n" });
  origin.git("switch", "--quiet", "--create", "develop");
  origin.commit("Newer", { "a.txt": "new\n" });
  return origin;
}

const targetOf = async (project) => (await project.muster("project", "add")).target;

for (const name of ["origin", "company"]) {
  test(`tasks begin on what ${name}/HEAD names, though there is only a local main`, async () => {
    const project = clone(remote(), "--origin", name, "--branch", "main");
    const { id, worktree } = await approved(project, { "b.txt": "b\n" });
    assert.equal(worktree.read("a.txt"), "new\n");
    const { mergedCommit } = await project.muster("merge", id);
    assert.equal(project.git("rev-parse", "develop"), mergedCommit);
    assert.equal(
      project.git("rev-parse", "--abbrev-ref", "develop@{upstream}", "HEAD"),
      `${name}/develop\nmain`,
    );
  });
}

test("origin's default comes before another remote's, and one that has been pruned doesn't count", async () => {
  const project = clone(remote(), "--branch", "main");
  project.git("remote", "add", "--fetch", "--master", "main", "another", project.path);
  assert.equal(await targetOf(project), "develop");
  project.git("update-ref", "-d", "refs/remotes/origin/develop");
  assert.equal(await targetOf(project), "main");
});

test("a project follows a change of origin/HEAD, and its tasks keep their targets", async () => {
  const project = clone(remote());
  await project.muster("project", "add");
  const { id } = await project.muster("task", "add", "Before");
  project.git("remote", "set-head", "origin", "main");
  await until(
    "the target to follow",
    async () => (await project.muster("remote", "status")).branch === "main",
  );
  assert.equal((await project.muster("task", "add", "After")).target, "main");
  assert.equal((await project.muster("task", "show", id)).target, "develop");
});

test("a target in muster.toml stands, also with no local copy or on a branch without the file", async () => {
  const origin = remote();
  origin.commit("Settings", { "muster.toml": 'target = "release"\n' });
  origin.git("branch", "release");
  const project = clone(origin);
  assert.equal(await targetOf(project), "release");
  project.git("switch", "--quiet", "main");
  assert.equal((await project.muster("task", "add", "A task")).target, "release");
});
