// Following the board from a terminal, and working inside a task's worktree.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { assertHas, completedTask, land, numbered, sharedWorld } from "../support/tasks.mjs";
import { createWorld } from "../support/world.mjs";

const { newProject } = sharedWorld();

/** Starts a command that goes on. `line()` gives the next line that it prints, and `exited` its `[code]`. */
function follow(world, repo, ...args) {
  const child = world.spawn(repo.bin, args, { cwd: repo.path });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return { line: async () => (await lines.next()).value, exited: once(child, "exit") };
}

test("watch prints this project's events as JSON lines, resumes after one, and fails when the engine stops", async (t) => {
  const world = createWorld(t);
  const [repo, other] = [await world.project(), await world.project(undefined, { name: "other" })];
  const watch = follow(world, repo, "watch", "--after", "0", "--json");
  const first = JSON.parse(await watch.line());
  assertHas(first, { project: repo.project.id, what: { kind: "projectAdded" } });
  await other.muster("task", "add", "Elsewhere");
  await repo.muster("task", "add", "Here");
  assertHas(JSON.parse(await watch.line()), { project: repo.project.id, task: 1, what: { kind: "created" } });

  const all = follow(world, world, "watch", "--all", "--after", String(first.seq));
  assert.match(await all.line(), / {2}other {2}user added the project$/);
  assert.match(await all.line(), / {2}other {2}#1 {2}user added the task$/);

  await world.muster("stop");
  assert.equal(JSON.parse(await watch.line()).error.code, "connection_lost");
  assert.equal((await watch.exited)[0], 1);
});

test("inbox --wait returns once something needs you, and the inbox names merges that are not pushed", async (t) => {
  const world = createWorld(t);
  const repo = await world.project();
  world.git("init", "--quiet", "--bare", "remote.git");
  repo.git("remote", "add", "origin", world.at("remote.git").path);
  repo.git("push", "--quiet", "--set-upstream", "origin", "main");

  const waiting = follow(world, repo, "inbox", "--wait", "--json");
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const { tasks, unpushed } = JSON.parse(await waiting.line());
  assert.deepEqual([tasks.map((task) => task.id), unpushed], [[id], []]);

  await land(repo, id);
  assert.deepEqual((await repo.muster("inbox")).unpushed, [{ project: 1, branch: "main", tasks: [id] }]);
  assert.match((await repo.run("inbox")).stdout, /Merged into main, but not pushed: #1\n.*remote push/);
  await repo.muster("remote", "push");
  assert.deepEqual((await repo.muster("inbox")).unpushed, []);
});

test("task exec runs a program in the worktree, with its input, arguments and exit code as they are", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const command = ["sh", "-c", 'read line; echo "$PWD $MUSTER_TASK $line $1"; exit 3', "sh", "--json $HOME"];
  assertHas(await repo.runAnswering(["typed"], "task", "exec", id, "--", ...command), {
    status: 3,
    stdout: `${worktree.path} ${id} typed --json $HOME\n`,
  });
  assertHas(await repo.muster("task", "exec", id, "--", "cat", "a.txt"), { exitCode: 0, stdout: numbered() });

  assertHas(await repo.refusal("task", "exec", id, "--", "ls -l"), { code: "command_not_started" });
  const unstarted = await repo.muster("task", "add", "Later");
  assertHas(await repo.refusal("task", "exec", unstarted.id, "--", "true"), { code: "no_worktree" });
});

test("inside a worktree its task may be left out, and a task that is named still counts", async () => {
  const repo = await newProject();
  const other = await repo.manualTask("Other");
  const { id, worktree } = await repo.manualTask("Own");
  worktree.write({ "src/b.txt": "b\n", "c.txt": "c\n" });
  const inside = worktree.at("src");

  assertHas(await inside.muster("task", "show"), { id });
  assertHas(await inside.muster("task", "show", other.id), { id: other.id });
  const { files } = await inside.muster("diff", "src");
  assert.deepEqual(
    files.map(({ path }) => path),
    ["src/b.txt"],
  );
  assertHas(await inside.muster("hunk", "accept", "--file", "./b.txt"), { accepted: 1, pending: 1 });
  await inside.muster("comment", "Looks right");
  assert.equal((await repo.muster("task", "show", id)).comments[0].text, "Looks right");
  assertHas(await inside.muster("task", "exec", "--", "cat", "c.txt"), { stdout: "c\n" });

  // A forgotten text must not make the number a comment, and a goal's id is not a task's.
  for (const line of [`comment ${other.id}`, "goal stop"]) {
    assert.equal((await inside.run(...line.split(" "))).status, 2, line);
  }
  assert.equal((await repo.run("task", "show")).status, 2);
});
