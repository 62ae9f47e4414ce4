// A database that can't be used, and a repository that has gone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, renameSync } from "node:fs";
import { test } from "node:test";
import { needsSqlite } from "../support/prerequisites.mjs";
import { assertHas, completedTask, land } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";
import { assertExplained, assertReviewSurvived, halfReviewed } from "./support.mjs";

const PAGE = 4096;

async function reviewUnderWay(t) {
  const world = createWorld(t);
  const repo = await world.project();
  return { world, repo, data: world.at(world.musterHome), worktree: await halfReviewed(repo) };
}

for (const [harm, damage] of Object.entries({
  "with its header overwritten": (bytes) => Buffer.from(bytes).fill(7, 0, 100),
  "with its tables overwritten": (bytes) => Buffer.from(bytes).fill(7, PAGE),
  "cut in half": (bytes) => bytes.subarray(0, bytes.length / 2),
  "cut to nothing": () => Buffer.alloc(0),
})) {
  test(`a database ${harm} is refused untouched, and its backup works`, async (t) => {
    const { world, repo, data, worktree } = await reviewUnderWay(t);
    await world.muster("stop");
    const backup = data.bytes("muster.db");
    data.write({ "muster.db": damage(backup) });

    const refusal = await assertExplained(repo, ["task", "add", "Refused"], /damaged.*backup/s);
    assertHas(refusal, { code: "damaged_database" });
    assert.ok(data.bytes("muster.db").equals(damage(backup)));
    assert.equal(worktree.read("kept.txt"), "kept\n");

    assert.match(refusal.hint, /newest backup is of \d{4}-.*muster backup restore/);
    const { replaced } = await world.muster("backup", "restore");
    assert.ok(data.bytes(replaced).equals(damage(backup)));
    await assertReviewSurvived(repo);
  });
}

test("five days' backups are kept, and a damaged one is passed over", async (t) => {
  const { world, repo, data } = await reviewUnderWay(t);
  const backups = async () => (await world.muster("backup", "list")).backups;
  await world.muster("stop");
  const [today] = await backups();
  for (const day of [1, 2, 3, 4, 5, 6]) cpSync(today.path, `${data.path}/backups/muster-2020-01-0${day}.db`);
  await repo.muster("task", "add", "Added today");
  await world.muster("stop");
  assert.deepEqual(
    (await backups()).slice(1).map(({ day }) => day),
    ["2020-01-06", "2020-01-05", "2020-01-04", "2020-01-03"],
  );

  data.write({ [today.path]: data.bytes(today.path).fill(7, PAGE), "muster.db": "damaged" });
  assertHas(await world.refusal("backup", "restore", today.day), { code: "no_backup" });
  assert.equal((await world.muster("backup", "restore")).backup.day, "2020-01-06");
  assert.equal((await repo.muster("task", "list")).tasks.length, 1);
  await assertReviewSurvived(repo);
});

test("an engine that is never stopped makes a backup, and a restore takes that one", async (t) => {
  const world = createWorld(t);
  const repo = await world.project();
  await until("a backup", async () => (await world.muster("backup", "list")).backups.length === 1);
  await repo.muster("task", "add", "After the backup");
  await world.muster("backup", "restore");
  assert.deepEqual((await repo.muster("task", "list")).tasks, []);
});

test("a damaged database with no backup is not offered one", async (t) => {
  const world = createWorld(t);
  world.write({ "data/muster.db": Buffer.alloc(PAGE, 7) });
  await assertExplained(world, ["project", "list"], /There is no backup/);
  assertHas(await world.refusal("backup", "restore"), { code: "no_backup" });
});

test("a new board in place of a lost database destroys none of the old one's work", async (t) => {
  const { world, repo, data, worktree } = await reviewUnderWay(t);
  worktree.write({ "only-here.txt": "in no revision\n" });
  await world.muster("stop");
  const refs = repo.git("for-each-ref", "refs/muster").split("\n");
  data.write({ "muster.db": null });

  await repo.muster("project", "add");
  const fresh = await repo.manualTask("Half reviewed");
  assert.deepEqual(await repo.hunks(fresh.id), []);
  assert.equal(worktree.read("only-here.txt"), "in no revision\n");
  for (const ref of refs) assert.ok(repo.git("for-each-ref").includes(ref), ref);
});

test("a database from a newer version is refused untouched", needsSqlite(), async (t) => {
  const { world, repo, data } = await reviewUnderWay(t);
  const sql = (statement) => execFileSync("sqlite3", [`${data.path}/muster.db`, statement]);
  await world.muster("stop");
  sql("INSERT INTO _sqlx_migrations VALUES (9999, 'future', CURRENT_TIMESTAMP, 1, x'00', 0)");
  const before = data.bytes("muster.db");

  const refusal = await assertExplained(repo, ["task", "list"], /newer version.*Update Muster/s);
  assertHas(refusal, { code: "newer_database" });
  assert.ok(data.bytes("muster.db").equals(before));

  sql("DELETE FROM _sqlx_migrations WHERE version = 9999");
  await assertReviewSurvived(repo);
});

for (const when of ["runs", "is stopped"]) {
  test(`a repository that goes while the engine ${when} is named, and works once it is back`, async (t) => {
    const { world, repo, worktree } = await reviewUnderWay(t);
    await repo.muster("task", "add", "Not started");
    if (when === "is stopped") await world.muster("stop");
    renameSync(repo.path, `${world.path}/away`);

    for (const args of [
      ["diff", 1],
      ["review", "approve", 1],
      ["task", "start", 2, "--manual"],
    ]) {
      await assertExplained(worktree, args, new RegExp(`${repo.path}\\b.*back`, "s"));
    }
    assert.equal((await worktree.muster("task", "list")).tasks.length, 2);
    assert.equal(worktree.read("kept.txt"), "kept\n");
    assert.equal(repo.exists(), false);

    renameSync(`${world.path}/away`, repo.path);
    await assertReviewSurvived(repo);
  });
}

test("a task deleted while its repository is away is restored with its latest edits", async (t) => {
  const { world, repo, worktree } = await reviewUnderWay(t);
  renameSync(repo.path, `${world.path}/away`);
  worktree.write({ "late.txt": "in no revision\n" });
  await worktree.muster("task", "delete", 1);
  renameSync(`${world.path}/away`, repo.path);
  await repo.muster("task", "restore", 1);
  await assertReviewSurvived(repo);
  assert.equal(repo.read("late.txt"), "in no revision\n");
});

test("in a repository's new place, Muster says where it was, and its board can follow", async (t) => {
  const { world, repo, worktree } = await reviewUnderWay(t);
  renameSync(repo.path, `${world.path}/moved`);
  const moved = world.at("moved");
  await assertExplained(moved, ["task", "list"], new RegExp(`${repo.path}\\b.*relocate`, "s"));
  assert.match((await world.run("project", "list")).stdout, /\(missing\)/);
  // An empty board, added there by mistake, gives way.
  await moved.muster("project", "add");

  const project = await moved.muster("project", "relocate", "repo");
  assertHas(project, { id: repo.project.id, path: moved.path });
  assert.deepEqual((await world.muster("project", "list")).projects, [project]);
  assert.equal((await moved.muster("task", "show", 1)).worktree, worktree.path);
  assert.equal(worktree.git("diff", "--name-only", "main"), "kept.txt\nunwanted.txt");
  await assertReviewSurvived(moved);
});

test("a board is not relocated to a copy, a new clone or another board", async (t) => {
  const { world, repo } = await reviewUnderWay(t);
  const other = await world.project(undefined, { name: "other" });
  await other.muster("task", "add", "Its own");
  world.git("clone", "--quiet", "--no-local", "--single-branch", "repo", "clone");
  cpSync(repo.path, `${world.path}/copy`, { recursive: true });
  const refused = (folder, cause) => assertExplained(world, ["project", "relocate", "repo", folder], cause);

  await refused("copy", /still at/);
  renameSync(repo.path, `${world.path}/away`);
  await refused("clone", /history of #1/);
  await refused("other", /a board of its own/);
  await assertExplained(world, ["project", "relocate", "nobody", "away"], /no project is called/);
  renameSync(`${world.path}/away`, repo.path);
  await assertReviewSurvived(repo);
});

test("a removed project leaves the list and the inbox, and comes back whole", async (t) => {
  const { world, repo } = await reviewUnderWay(t);
  assert.match((await world.run("inbox")).stdout, /Half reviewed/);
  await world.muster("project", "remove", repo.path);
  await world.muster("stop");
  assert.deepEqual((await world.muster("project", "list")).projects, []);
  assert.doesNotMatch((await world.run("inbox")).stdout, /Half reviewed/);
  await assertExplained(repo, ["task", "list"], /project add/);

  await repo.muster("project", "add");
  await assertReviewSurvived(repo);
});

test("a deleted repository holds up no other project, and its tasks' files stay", async (t) => {
  const { world, repo, worktree } = await reviewUnderWay(t);
  const other = await world.project(undefined, { name: "other" });
  world.write({ [repo.path]: null });
  await world.muster("stop");

  await land(other, (await completedTask(other, { "b.txt": "b\n" })).id);
  assert.equal(other.read("b.txt"), "b\n");
  assert.equal((await world.run("inbox")).status, 0);
  assert.equal(worktree.read("kept.txt"), "kept\n");
});

test("a fresh clone in a deleted repository's place doesn't cost a task its files", async (t) => {
  const { world, repo, worktree } = await reviewUnderWay(t);
  world.git("clone", "--quiet", "--no-local", "--single-branch", "repo", "clone");
  world.write({ [repo.path]: null });
  renameSync(`${world.path}/clone`, repo.path);

  const { message, hint } = await assertExplained(repo, ["diff", 1], /repository/);
  assert.ok(`${message} ${hint}`.includes(worktree.path), "it says where the files are");
  assert.equal(worktree.read("kept.txt"), "kept\n");
  await land(repo, (await completedTask(repo, { "b.txt": "b\n" })).id);
  assert.equal(repo.read("b.txt"), "b\n");
});
