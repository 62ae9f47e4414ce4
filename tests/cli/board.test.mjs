// Labels, filters and the order of tasks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

const listed = async (repo, ...flags) =>
  (await repo.muster("task", "list", ...flags)).tasks.map(({ id }) => id);
const labelled = (...labels) => labels.flatMap((label) => ["--label", label]);

async function projectOf(count) {
  const repo = await newProject();
  for (let id = 1; id <= count; id++) await repo.muster("task", "add", `Task ${id}`);
  return repo;
}

test("labels are kept once each, outlive other edits, and are replaced or cleared only when asked", async () => {
  const repo = await newProject();
  const edit = (...flags) => repo.muster("task", "edit", 1, ...flags);
  const labels = ["bug", "界面 polish"];
  assertHas(await repo.muster("task", "add", "T", ...labelled("bug", " 界面\npolish ", "BUG")), { labels });
  assertHas(await edit("--title", "Renamed"), { labels });
  await repo.refusal("task", "edit", 1, "--title", "Lost", ...labelled("x".repeat(500)));
  assertHas(await repo.muster("task", "show", 1), { title: "Renamed", labels });
  for (const command of [["list"], ["show", 1]]) {
    assert.match((await repo.run("task", ...command)).stdout, /Renamed \[bug\] \[界面 polish\]/);
  }
  assertHas(await edit(...labelled("docs, ui")), { labels: ["docs", "ui"] });
  assertHas(await edit(...labelled("")), { labels: [] });
});

test("a list's filters all apply, and one that matches nothing doesn't look like an empty board", async () => {
  const repo = await newProject();
  await repo.muster("member", "add", "ann", "--agent", "claude");
  await repo.muster("task", "add", "One", "--owner", "ann", ...labelled("bug", "Über"));
  await repo.muster("task", "add", "Two", "--agent", "codex", ...labelled("bugs"));
  await completedTask(repo, { "b.txt": "b\n" });
  await repo.muster("task", "edit", 3, ...labelled("bug"));

  for (const [flags, expected] of [
    ["--label bug", [1, 3]],
    ["--label BUG --label über", [1]],
    ["--owner ann", [1]],
    ["--owner codex", [2]],
    ["--column todo", [1, 2]],
    ["--column in-progress", []],
    ["--column completed --label bug", [3]],
    ["--column completed --owner ann", []],
  ]) {
    assert.deepEqual(await listed(repo, ...flags.split(" ")), expected, flags);
  }
  assert.equal((await repo.run("task", "list", "--column", "review")).stdout, "No task matches.\n");
});

test("a move shifts no other task, and a refused one shifts none", async () => {
  const repo = await projectOf(4);
  for (const [move, expected] of [
    ["4 --before 1", [4, 1, 2, 3]],
    ["1", [4, 2, 3, 1]],
    ["1 --before 3", [4, 2, 1, 3]],
    ["3", [4, 2, 1, 3]],
  ]) {
    await repo.muster("task", "move", ...move.split(" "));
    assert.deepEqual(await listed(repo), expected, move);
  }
  await repo.refusal("task", "move", 2, "--before", 99);
  await repo.run("task", "move", 2, "--before", 2);
  await repo.muster("task", "add", "A new one goes last");
  assert.deepEqual(await listed(repo), [4, 2, 1, 3, 5]);
});

test("200 moves into one gap keep the order, though a float can be halved only some 50 times", async () => {
  const repo = await projectOf(5);
  const connection = await world.connection();
  const tasks = `/api/projects/${repo.project.id}/tasks`;
  const order = [1, 2, 3, 4, 5];
  for (let move = 1; move <= 200; move++) {
    const [id] = order.splice(1, 1);
    order.splice(3, 0, id);
    await world.api("POST", `${tasks}/${id}/actions`, { action: "move", before: 5 }, connection);
    const board = await world.api("GET", tasks, undefined, connection);
    assert.deepEqual(
      board.tasks.map(({ id }) => id),
      order,
      `move ${move}`,
    );
  }
  assert.deepEqual(await listed(repo), order);
});

test("waiting tasks start in the order of the board, and not of their numbers", async (t) => {
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  await repo.muster("member", "add", "ann", "--agent", puppet.name);
  for (const id of [1, 2, 3, 4]) await repo.muster("task", "add", `Task ${id}`, "--owner", "ann", "--start");
  let turn = await puppet.nextTurn();
  await repo.muster("task", "move", 4, "--before", 2);
  await repo.muster("task", "move", 2);

  for (const expected of [4, 3, 2]) {
    await turn.finish(repo, { "b.txt": "b\n" });
    turn = await puppet.nextTurn();
    assert.equal(turn.id, expected);
  }
  await turn.finish(repo);
});

test("#12 is taken wherever a task's number is", async () => {
  const repo = await projectOf(2);
  assertHas(await repo.muster("task", "add", "Third", "--blocked-by", "#1"), { blockedBy: [1] });
  assertHas(await repo.muster("task", "edit", "#3", "--blocked-by", "#2"), { id: 3, blockedBy: [2] });
  await repo.muster("task", "move", "#3", "--before", "#1");
  assert.deepEqual(await listed(repo), [3, 1, 2]);
  assert.match((await repo.muster("open", "#2")).url, /\/tasks\/2\?/);

  repo.at((await repo.muster("task", "start", "#1", "--manual")).worktree).write({ "b.txt": "b\n" });
  await repo.muster("member", "add", "ann", "--agent", "claude");
  for (const line of [
    "diff #1",
    "hunk accept #1 --rest",
    "undo #1",
    "redo #1",
    "comment #1 Why?",
    "task complete #1",
    "task timeline #1",
    "revision list #1",
    "job list #1",
    "audit #1",
    "workflow list --task #1",
    "review approve #1",
    "merge #1 --resolve-threads",
    "message send @ann --task #1",
  ]) {
    await repo.muster(...line.split(" "));
  }
  assert.equal(repo.read("b.txt"), "b\n");
});

test("--open leaves out what has ended", async () => {
  const repo = await projectOf(2);
  await repo.muster("task", "close", 1);
  const { tasks } = await repo.muster("task", "list", "--open");
  assert.deepEqual(
    tasks.map(({ id }) => id),
    [2],
  );
});
