// The names, fields and exit codes that scripts rely on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, numbered, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

test("a task has its documented fields at each step", async () => {
  const repo = await newProject();
  const added = await repo.muster("task", "add", "Retry uploads", "--description", "- three times");
  assertHas(added, {
    id: 1,
    title: "Retry uploads",
    description: "- three times",
    status: "pending",
    reviewState: "none",
    column: "todo",
    owner: null,
    reviewers: [],
    blockedBy: [],
    worktree: null,
    revision: null,
    mergedCommit: null,
  });
  assert.match(added.uuid, /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);

  const started = await repo.muster("task", "start", 1, "--manual");
  assertHas(started, { status: "in_progress", column: "inProgress", branch: "muster/1-retry-uploads" });
  const worktree = repo.at(started.worktree);
  assert.equal(worktree.git("branch", "--show-current"), started.branch);
  worktree.write({ "a.txt": numbered({ 3: "three" }) });

  for (const [command, status, reviewState, column] of [
    ["task complete 1", "completed", "none", "completed"],
    ["task reopen 1", "in_progress", "none", "inProgress"],
    ["task complete 1", "completed", "none", "completed"],
    ["review request 1", "completed", "review", "review"],
    ["review approve 1", "completed", "approved", "approved"],
    ["review request-changes 1 -m Again", "in_progress", "needsFix", "needsFix"],
    ["undo 1", "completed", "approved", "approved"],
    ["merge 1", "completed", "approved", "approved"],
  ]) {
    assertHas(await repo.muster(...command.split(" ")), { id: 1, status, reviewState, column });
  }
  const { tasks } = await repo.muster("task", "list");
  assert.equal(tasks.length, 1);
  assertHas(tasks[0], { uuid: added.uuid, mergedCommit: repo.git("rev-parse", "main"), worktree: null });
});

test("a diff has its documented fields, with the ranges of git diff -U0", async () => {
  const repo = await newProject();
  const edited = numbered({ 3: "three\nand more", 10: null, 20: "line 20\nnew" });
  const { id, worktree } = await completedTask(repo, { "a.txt": edited, "b.txt": "b\n" });
  const diff = await repo.muster("diff", id);
  assert.equal(diff.base, repo.git("rev-parse", "main"));
  assert.equal(repo.git("show", `${diff.tree}:b.txt`), "b");
  assert.equal(diff.revision, (await repo.muster("task", "show", id)).revision);

  const [a, b] = diff.files;
  assertHas(a, { path: "a.txt", oldPath: null, status: "modified" });
  const texts = { removed: "line 3\n", added: "three\nand more\n" };
  assertHas(a.hunks[0], { kind: "lines", ...texts, decision: "pending", returned: false });
  const headers = worktree
    .git("diff", "-U0", "main", "--", "a.txt")
    .matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm);
  assert.deepEqual(
    a.hunks.map(({ oldStart, oldLines, newStart, newLines }) => [oldStart, oldLines, newStart, newLines]),
    [...headers].map((header) => header.slice(1).map((number) => Number(number ?? 1))),
  );
  assertHas(b, { path: "b.txt", status: "added" });
  assertHas(b.hunks[0], { kind: "file", added: "b\n" });

  const counts = await repo.muster("hunk", "accept", id, a.hunks[0].id, a.hunks[1].id);
  assertHas(counts, { accepted: 2, rejected: 0, pending: 2 });
  assertHas(await repo.muster("hunk", "reset", id, a.hunks[0].id), { accepted: 1, pending: 3 });

  const comment = { author: "user", text: "Why?", file: "a.txt", line: 4 };
  assertHas(await repo.muster("comment", id, "Why?", "--file", "a.txt", "--line", 4), comment);
  assertHas((await repo.muster("task", "show", id)).comments[0], comment);
});

test("a task is named by its number, with or without #, or by its UUID", async () => {
  const repo = await newProject();
  const { uuid } = await repo.muster("task", "add", "One");
  for (const name of ["1", "#1", uuid]) assertHas(await repo.muster("task", "show", name), { uuid });
});

test("--json counts anywhere before a --, and is text after one", async () => {
  const repo = await newProject();
  for (const line of ["--json task list", "task --json list", "task list --json"]) {
    assert.deepEqual(await repo.run(...line.split(" ")), { status: 0, stdout: '{"tasks":[]}\n', stderr: "" });
  }
  assert.match((await repo.run("task", "add", "--", "--json")).stdout, /^#1 --json\n/);
});

test("a refusal exits with 1 and bad usage with 2, on stderr for people and on stdout as JSON", async () => {
  const repo = await newProject();
  for (const [line, expected] of [
    ["task show 9", 1],
    ["task", 2],
    ["frobnicate", 2],
    ["task show nine", 2],
    ["task start 1 --manual --agent x", 2],
    ["hunk accept 1", 2],
    ["comment 1 text --line 3", 2],
    ["member add ann --agent x --role boss", 2],
    ["serve --port 99999", 2],
  ]) {
    const people = await repo.run(...line.split(" "));
    assertHas(people, { status: expected, stdout: "" });
    assert.notEqual(people.stderr, "");
    const script = await repo.run(...line.split(" "), "--json");
    assertHas(script, { status: expected, stderr: "" });
    const { error } = JSON.parse(script.stdout);
    assert.deepEqual(Object.keys(error), ["code", "message", "hint"]);
    assert.ok(Object.values(error).every(Boolean), line);
  }
});

test("a project begins with no members, and a member is a developer by default", async () => {
  const repo = await newProject();
  assert.deepEqual(await repo.muster("member", "list"), { members: [] });
  await world.muster("agent", "add", "mine", "--no-sandbox", "--", "cat", "--json");
  const { agents } = await world.muster("agent", "list");
  assert.deepEqual(agents.find(({ name }) => name === "mine").command, ["cat", "--json"]);
  for (const preset of ["claude", "codex"]) assert.ok(agents.some(({ name }) => name === preset));

  assertHas(await repo.muster("member", "add", "dev", "--agent", "mine"), { name: "dev", role: "developer" });
  await repo.muster("member", "add", "critic", "--agent", "mine", "--role", "reviewer", "--rubric", "Races");
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  assert.deepEqual((await repo.muster("review", "request", id)).reviewers, ["critic"]);
});

test("completions name the commands", async () => {
  for (const shell of ["bash", "zsh", "fish"]) {
    assert.match((await world.run("completions", shell)).stdout, /request-changes/);
  }
});

test("an added agent keeps the files that its command named, though it runs in another folder", async () => {
  world.write({ "mine/agent.js": "", "mine/acp": "" });
  const folder = world.at("mine");
  const { command } = await folder.muster("agent", "add", "local", "--", "node", "agent.js", "acp", "a/b.1");
  assert.deepEqual(command, ["node", `${folder.path}/agent.js`, "acp", "a/b.1"]);
});
