// The board a page at a time, as the window reads it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, decide, land, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

async function projectOf(tasks) {
  const repo = await newProject();
  const connection = await world.connection();
  const api = (method, path, body) =>
    world.api(method, `/api/projects/${repo.project.id}${path}`, body, connection);
  for (const task of tasks) await api("POST", "/tasks", task);
  return { repo, api, get: (path) => api("GET", path) };
}

const chores = (count) => Array.from({ length: count }, (_, index) => ({ title: `Chore ${index + 1}` }));
const ids = (tasks) => tasks.map(({ id }) => id);
const sectionOf = (board, name) => board.sections.find(({ section }) => section === name);

/** The listed tasks, under the names of the sections that list any. */
const listed = ({ sections }) =>
  Object.fromEntries(sections.filter(({ tasks }) => tasks.length > 0).map((it) => [it.section, it.tasks]));

test("a page counts the tasks that it leaves out, and follows the person's order", async () => {
  const { repo, api, get } = await projectOf(chores(35));
  const first = await get("/board");
  assertHas(sectionOf(first, "todo"), { count: 35, next: 31 });
  assert.equal(first.cards.length, 30);

  await api("POST", "/tasks/35/actions", { action: "move", before: 2 });
  assertHas(sectionOf(await get("/board?todo=2"), "todo"), { count: 35, tasks: [1, 35], next: 2 });
  const whole = await get("/board?todo=4294967295");
  assert.equal(sectionOf(whole, "todo").next, null);
  assert.deepEqual(whole.cards, (await repo.muster("task", "list")).tasks);
});

test("each task is in one section, and ended ones are listed only on request, newest first", async () => {
  const { repo, get } = await projectOf(chores(3));
  await repo.muster("task", "delete", 1);
  await repo.muster("task", "delete", 3);
  await land(repo, (await completedTask(repo, { "b.txt": "b\n" })).id);
  await repo.muster("task", "close", (await completedTask(repo, { "c.txt": "c\n" })).id);
  await completedTask(repo, { "d.txt": "d\n" });
  await repo.manualTask();

  const open = { todo: [2], inProgress: [7], completed: [6] };
  const folded = await get("/board");
  assert.deepEqual([folded.total, listed(folded), sectionOf(folded, "deleted").count], [7, open, 2]);
  const ended = { merged: [4], closed: [5], deleted: [3, 1] };
  assert.deepEqual(listed(await get("/board?merged=9&closed=9&deleted=9")), { ...open, ...ended });
  await repo.muster("task", "restore", 1);
  assert.deepEqual(listed(await get("/board")).todo, [1, 2]);

  assert.deepEqual(ids((await get("/board?unfinished=true")).cards), [6, 7]);
  assert.deepEqual(ids((await get("/tasks?unfinished=true")).tasks), [6, 7]);
  assert.deepEqual(ids((await get("/tasks?id=3&id=2&id=99")).tasks), [2, 3]);
  assertHas((await get("/outline?id=4")).tasks[0], { id: 4, section: "merged", hasStarted: true });
});

test("filters reach tasks beyond the first page, and comments beyond the search's 200 hits", async () => {
  const { repo, api, get } = await projectOf([
    ...chores(205),
    { title: "Élan", labels: ["Über"], agent: "codex" },
  ]);
  await api("POST", "/tasks/206/comments", { text: "A chore like any other" });
  const { id } = await completedTask(repo, { "b.txt": "unwanted\n" });
  await decide(repo, id, "reject", "unwanted", "-m", "Too brittle");
  const found = async (query) => listed(await get(`/board?${new URLSearchParams(query)}`));

  for (const query of [{ q: "elan" }, { q: "#206" }, { label: "über" }, { owner: "codex" }]) {
    assert.deepEqual(await found(query), { todo: [206] }, JSON.stringify(query));
  }
  for (const query of [{ needs: true }, { owner: "user" }, { q: "brittle" }]) {
    assert.deepEqual(await found(query), { completed: [id] }, JSON.stringify(query));
  }
  assert.deepEqual(await found({ q: "elan", needs: true }), {});
  const wide = await get("/board?q=chore&todo=300");
  assertHas(wide, { total: 207, excerpts: [{ task: 206, text: "A chore like any other" }] });
  assert.equal(sectionOf(wide, "todo").count, 206);
  assert.deepEqual(ids((await get("/outline?recentAgents=true")).tasks), [206]);
});

test("the card that answers a new task is the one that the board shows", async () => {
  const { repo, api, get } = await projectOf([]);
  await repo.muster("member", "add", "ann", "--agent", "claude", "--role", "lead");
  for (const more of [{}, { agent: "codex", labels: ["bug"] }, { owner: "ann" }, { blockedBy: [1] }]) {
    const added = await api("POST", "/tasks", { title: "New", ...more });
    assert.deepEqual(added, (await get("/board")).cards.at(-1));
  }
});
