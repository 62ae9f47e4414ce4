// What a task leaves in the person's repository for other tools, and for `git push`.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { completedTask, decide, land, numbered, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();
const KEY = "the-rejected-key";
let mirrors = 0;

/** The content of every object that `git push --mirror` sends, which includes all that `--all` does. */
function published(repo) {
  const mirror = world.at(`mirror-${++mirrors}`);
  world.git("init", "--quiet", "--bare", mirror.path);
  repo.git("push", "--quiet", "--mirror", mirror.path);
  return mirror.git("cat-file", "--batch-all-objects", "--batch");
}

function collectGarbage(repo) {
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "--quiet", "--prune=now");
  repo.git("fsck", "--no-dangling");
}

const branchOf = async (repo, id) => (await repo.muster("task", "show", id)).branch;

test("a finished task's branch holds its newest revision, and nothing that was only on disk before", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask("Tidy");
  worktree.commit("Mine", { "b.txt": "b\n" });
  worktree.write({ "c.txt": "a draft\n", "d.txt": "only staged\n" });
  worktree.git("add", "d.txt");
  worktree.write({ "d.txt": "d\n" });
  const { branch } = await repo.muster("task", "complete", id);
  assert.equal(repo.git("diff", "--name-only", `main...${branch}`), "b.txt\nc.txt\nd.txt");
  assert.equal(worktree.git("show", ":d.txt"), "only staged");

  worktree.write({ "c.txt": "c\n" });
  const { tree } = await repo.muster("diff", id);
  assert.equal(repo.git("rev-parse", `${branch}^{tree}`), tree);
  assert.equal(repo.git("log", "--format=%s", `main..${branch}`), "Tidy\nMine");
  assert.doesNotMatch(published(repo), /a draft/);
});

test("a rejected hunk is in no ref from the moment of its rejection, and its revision outlives gc", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const own = worktree.commit("Both", { "a.txt": numbered({ 2: "good", 20: KEY }) });
  const { branch, revision } = await repo.muster("task", "complete", id);
  const assertUnpublished = () => {
    const sent = published(repo);
    assert.deepEqual([sent.includes("good"), sent.includes(KEY)], [true, false]);
  };

  await decide(repo, id, "reject", KEY);
  assertUnpublished();
  assert.deepEqual([worktree.git("rev-parse", "HEAD"), worktree.git("status", "--porcelain")], [own, ""]);
  collectGarbage(repo);
  await repo.muster("undo", id);
  assert.equal(repo.git("rev-parse", branch), own);

  await repo.muster("redo", id);
  await repo.muster("task", "delete", id);
  assert.equal(repo.git("branch", "--list", branch), "");
  await repo.muster("task", "restore", id);
  assertUnpublished();
  await repo.muster("review", "request-changes", id);
  assertUnpublished();
  await repo.muster("undo", id);
  assertUnpublished();
  await land(repo, id);
  assertUnpublished();

  collectGarbage(repo);
  const old = await repo.hunks(id, "--to", revision);
  assert.ok(old.some(({ added }) => added.includes(KEY)));
});

test("a rejected hunk that is committed again leaves the branch again", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": "b\n", "key.txt": KEY });
  await decide(repo, id, "reject", KEY);
  await repo.muster("review", "request-changes", id);
  worktree.commit("Back", { "key.txt": KEY });
  await repo.muster("task", "complete", id);
  assert.equal(published(repo).includes(KEY), false);
  assert.equal(repo.git("diff", "--name-only", `main...${await branchOf(repo, id)}`), "b.txt");
});

test("many revisions take few packs, and all stay readable when their base is amended away", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const revisions = [];
  for (let round = 0; round < 16; round++) {
    worktree.write({ "b.txt": `round ${round}\n` });
    revisions.push((await repo.muster("diff", id)).revision);
  }
  await repo.muster("task", "close", id);
  assert.ok(
    readdirSync(`${repo.path}/.git/objects/pack`).filter((name) => name.endsWith(".idx")).length <= 12,
  );
  repo.write({ "a.txt": "other\n" });
  repo.git("commit", "--quiet", "--all", "--amend", "--message", "Another beginning");
  collectGarbage(repo);
  for (const [round, revision] of revisions.entries())
    assert.match((await repo.hunks(id, "--to", revision))[0].added, new RegExp(`round ${round}\\b`));
});

test("a file that only Muster has committed leaves the task and its branch once it is ignored", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  worktree.write({ "out.log": "built\n", "chosen.log": "meant\n" });
  worktree.git("add", "chosen.log");
  await repo.muster("task", "complete", id);

  worktree.write({ ".gitignore": "*.log\n" });
  const paths = (await repo.hunks(id)).map(({ path }) => path);
  assert.deepEqual(paths, [".gitignore", "chosen.log"]);
  assert.equal(repo.git("diff", "--name-only", `main...${await branchOf(repo, id)}`), paths.join("\n"));
  assert.equal(worktree.read("out.log"), "built\n");
});
