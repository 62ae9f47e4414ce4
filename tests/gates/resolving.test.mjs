// The conflicts that an update leaves. The model test has each kind with each side.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { approvedTask, gatedWorld, happenings, refusedMerge } from "../support/gates.mjs";
import { needsSqlite } from "../support/prerequisites.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, land, numbered } from "../support/tasks.mjs";

const { world, newProject } = gatedWorld();

/** An approved task, updated from a target that has changed too, and completed again. */
async function conflicted(base, mine, target) {
  const repo = await newProject(base);
  const { id, worktree } = await approvedTask(repo, mine);
  repo.commit("Upstream", target);
  await repo.muster("task", "update", id);
  const open = async () => (await repo.muster("conflict", "list", id)).conflicts;
  const resolve = (...args) => repo.muster("conflict", "resolve", id, ...args);
  const refusal = (...args) => repo.refusal("conflict", "resolve", id, ...args);
  const approvalRefusal = async () => {
    await repo.muster("diff", id);
    return repo.refusal("review", "approve", id);
  };
  await repo.muster("task", "complete", id);
  return { repo, id, worktree, open, resolve, refusal, approvalRefusal };
}

const oneLine = () =>
  conflicted(
    { "a.txt": numbered() },
    { "a.txt": numbered({ 2: "task" }) },
    { "a.txt": numbered({ 2: "user", 20: "apart" }) },
  );
const LONE_SEPARATOR = { "a.txt": numbered({ 2: "task\n=======\nuser", 20: "apart" }) };

test("a lone separator is not a resolution, and doesn't merge even when overridden", async () => {
  const { repo, id, worktree, open, resolve, refusal, approvalRefusal } = await oneLine();
  worktree.write(LONE_SEPARATOR);
  assert.match((await refusal("a.txt")).message, /markers in a.txt, at line 3/);
  assert.equal((await approvalRefusal()).code, "conflict_markers");
  await repo.muster("hunk", "accept", id, "--rest");
  await refusedMerge(repo, id, "conflict_markers", "--accepted", "--override", "Sure");
  assert.deepEqual(await open(), [{ path: "a.txt", kind: "content" }]);

  worktree.write({ "a.txt": numbered({ 2: "mixed", 20: "apart" }) });
  await resolve("a.txt");
  assert.deepEqual(await open(), []);
  worktree.write(LONE_SEPARATOR);
  assert.equal((await open()).length, 1, "an editor has saved its older text");
});

test("taking a side keeps the rest of the file, shows the three versions, and can be undone", async () => {
  const { repo, id, worktree, open, resolve, refusal } = await oneLine();
  const { mine, base, target } = await repo.muster("conflict", "show", id, "a.txt");
  assert.deepEqual(
    [mine, base, target].map(({ excerpts }) => excerpts.map(({ text }) => text)),
    [[numbered({ 2: "task" }, 4)], [numbered({}, 4)], [numbered({ 2: "user" }, 4)]],
  );
  await resolve("a.txt", "--mine");
  await resolve("a.txt", "--mine");
  assert.equal(worktree.read("a.txt"), numbered({ 2: "task", 20: "apart" }));
  assert.match((await refusal("a.txt", "--target")).hint, /muster undo/);
  assert.match((await refusal("b.txt", "--target")).hint, /muster conflict list/);
  assert.equal((await happenings(repo, id, "conflictResolved")).length, 1);

  await repo.muster("undo", id);
  assert.equal((await open()).length, 1);
  await resolve("a.txt", "--both");
  await repo.hunks(id);
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 2: "task\nuser", 20: "apart" }));
});

test("conflicts that leave no marker stay open, on the card too, and hold back approval", async () => {
  const { repo, id, open, resolve, refusal, approvalRefusal } = await conflicted(
    { dropped: "old\n", gone: "former\n", "x.bin": "\0base" },
    { dropped: null, gone: "later\n", "x.bin": "\0task" },
    { dropped: "newer\n", gone: null, "x.bin": "\0user" },
  );
  assert.deepEqual(await open(), [
    { path: "dropped", kind: "deletedByTask" },
    { path: "gone", kind: "deletedByTarget" },
    { path: "x.bin", kind: "binary" },
  ]);
  const card = await repo.muster("task", "show", id);
  assert.deepEqual(card.conflicts, [{ task: null, files: ["dropped", "gone", "x.bin"] }]);
  assert.equal((await approvalRefusal()).code, "open_conflicts");
  repo.commit("Later", { other: "other\n" });
  assert.equal((await repo.refusal("task", "update", id)).code, "open_conflicts");
  assert.match((await refusal("x.bin", "--both")).message, /can't hold both/);

  await resolve("dropped", "--mine");
  await resolve("gone", "--target");
  assertHas(await resolve("x.bin"), { openConflicts: [] });
  await repo.hunks(id);
  await land(repo, id);
  assert.deepEqual(
    [repo.exists("dropped"), repo.exists("gone"), repo.read("x.bin")],
    [false, false, "\0task"],
  );
});

test("a file that was set aside for a folder can't stay under that name", async () => {
  const { worktree, resolve, refusal } = await conflicted({ a: "a\n" }, { d: "file\n" }, { "d/f": "f\n" });
  assert.match((await refusal("d")).message, /d~conflict is left/);
  worktree.write({ "d~conflict": null, "d.txt": "file\n" });
  assertHas(await resolve("d"), { openConflicts: [] });
});

test("a file added to a folder that the target has moved survives either choice", async () => {
  const { repo, id, worktree, open, resolve } = await conflicted(
    { "old/a": numbered() },
    { "old/added": "added\n" },
    { "old/a": null, "new/a": numbered() },
  );
  assert.deepEqual(await open(), [{ path: "new/added", kind: "rename" }]);
  const places = () => ["old/added", "new/added"].filter((path) => worktree.exists(path));
  await resolve("new/added", "--mine");
  assert.deepEqual(places(), ["old/added"]);
  await repo.muster("undo", id);
  await resolve("new/added", "--target");
  assert.deepEqual(places(), ["new/added"]);
});

test("the owner resolves with its tools, and can't complete before it has", async (t) => {
  const repo = await newProject({ "in/x.bin": "\0base", ".gitattributes": "*.txt eol=crlf\n" });
  const puppet = await addPuppet(t, world);
  const work = { "in/x.bin": "\0task", "a.txt": "task\r\n", d: "file\n" };
  const { id } = await (await puppet.begin(repo)).finish(repo, work);
  repo.commit("Upstream", { "in/x.bin": "\0user", "a.txt": "user\r\n", "d/f": "f\n" });

  const fix = await puppet.nextTurn();
  assert.match(fix.prompt, /in\/x.bin \(both changed it.*conflict_resolve/s);
  const board = await fix.board();
  await board.call("task_add_comment", { taskId: id, text: "Resolved." });
  assert.match(await board.refusal("task_complete", { taskId: id }), /conflicts in a.txt, d, in\/x.bin/);
  assert.equal((await repo.refusal("conflict", "resolve", id, "d", "--mine")).code, "agent_busy");
  assert.match((await board.call("conflict_list", { taskId: id, path: "in/x.bin" })).mine.summary, /5 bytes/);

  const take = (path, take) => board.call("conflict_resolve", { taskId: id, path, take });
  await take("in/x.bin", "target");
  await take("d", "mine");
  assert.deepEqual(await take("a.txt", "both"), { conflicts: [] });
  const files = ["in/x.bin", "d", "a.txt"].map((path) => fix.worktree.read(path));
  assert.deepEqual(files, ["\0user", "file\n", "task\r\nuser\r\n"]);
  await fix.finish(repo, {});
  assertHas(await repo.muster("task", "show", id), { column: "completed", conflicts: [] });
});

test(
  "a task from a version that stored only the conflicted paths is still refused",
  needsSqlite(),
  async () => {
    const { repo, worktree, open, approvalRefusal } = await oneLine();
    await repo.muster("stop");
    worktree.write(LONE_SEPARATOR);
    const forget = "UPDATE tasks SET gates = json_remove(gates, '$.conflicts')";
    execFileSync("sqlite3", [join(world.env.MUSTER_HOME, "muster.db"), forget]);
    assert.equal((await approvalRefusal()).code, "conflict_markers");
    assert.deepEqual(await open(), [{ path: "a.txt", kind: "content" }]);
  },
);
