// Reading a diff looks only at what has changed, and no verdict relies on that.

import assert from "node:assert/strict";
import { linkSync, renameSync } from "node:fs";
import { test } from "node:test";
import { sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject } = sharedWorld();

const added = async (repo, id) =>
  Object.fromEntries((await repo.hunks(id)).map(({ path, added }) => [path, added]));

test("a diff that is read at once has each edit, wherever it is", async () => {
  const repo = await newProject({ ".gitignore": "build\n", "a.txt": "a\n" });
  repo.write({ "build/deep/kept.txt": "old\n" });
  repo.git("add", "--force", "build");
  repo.commit("Track a file in an ignored folder");
  const { id, worktree } = await repo.manualTask();
  const expected = {};
  for (const round of ["1\n", "2\n", "3\n"]) {
    for (const path of ["build/deep/kept.txt", "a.txt", "new/folder/b.txt"]) {
      worktree.write({ [path]: round });
      assert.deepEqual(await added(repo, id), Object.assign(expected, { [path]: round }));
    }
  }

  renameSync(`${worktree.path}/new`, `${worktree.path}/moved`);
  await repo.hunks(id);
  worktree.write({ "moved/folder/b.txt": "4\n" });
  assert.equal((await added(repo, id))["moved/folder/b.txt"], "4\n");

  repo.write({ ".git/info/exclude": "moved\n" });
  assert.deepEqual(Object.keys(await added(repo, id)), ["a.txt", "build/deep/kept.txt"]);
});

test("an edit that no watcher can hear of is still never approved or merged", async () => {
  const repo = await newProject({ "a.txt": "a\n" });
  const { id, worktree } = await repo.manualTask();
  worktree.write({ "a.txt": "read\n" });
  linkSync(`${worktree.path}/a.txt`, `${world.path}/link`);
  await repo.muster("task", "complete", id);
  const { revision } = await repo.muster("diff", id);

  world.write({ link: "unread\n" });
  assert.equal((await repo.refusal("review", "approve", id, "--revision", revision)).code, "stale_revision");
  assert.deepEqual(await added(repo, id), { "a.txt": "unread\n" });

  await repo.muster("review", "approve", id);
  world.write({ link: "unread again\n" });
  await repo.refusal("merge", id);
  assert.equal(repo.read("a.txt"), "a\n");
});

test("a hunk that was rewritten to the same size can't be accepted by its old id", async () => {
  const repo = await newProject({ "a.txt": "a\n" });
  const { id, worktree } = await repo.manualTask();
  worktree.write({ "a.txt": "read\n" });
  const [hunk] = await repo.hunks(id);
  // The audit's failure shows on the card once it has followed the edit.
  worktree.write({ "a.txt": "<<<<<<< unread\n" });
  await until("the card", async () => (await repo.muster("task", "show", id)).audit.failures > 0);
  assert.equal((await repo.refusal("hunk", "accept", id, hunk.id)).code, "unknown_hunk");
});

test("a large untracked file is not read again until it changes", async () => {
  const repo = await newProject({ ".gitattributes": "*.dat filter=counting\n" });
  repo.git("config", "filter.counting.clean", `echo >> ${world.path}/readings; cat`);
  const { id, worktree } = await repo.manualTask();
  const blob = async () => (await repo.muster("diff", id)).files[0].newBlob;
  worktree.write({ "large.dat": Buffer.alloc(2 << 20) });
  const first = await blob();

  await until("a full snapshot that doesn't read it", async () => {
    const before = world.read("readings");
    await repo.run("audit", id);
    return world.read("readings") === before;
  });
  assert.equal(await blob(), first);

  worktree.write({ "large.dat": Buffer.alloc(2 << 20, "\0x") });
  await repo.run("audit", id);
  assert.equal(await blob(), worktree.git("hash-object", "large.dat"));
});
