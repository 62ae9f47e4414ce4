// A worktree that is made ready before its task begins.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { atRest, gatedWorld, jobsOf, quoted } from "../support/gates.mjs";
import { interceptGit, KILL_ENGINE } from "../support/intercept.mjs";
import { until } from "../support/until.mjs";
import { sh } from "./package-managers.mjs";

const { world, configured } = gatedWorld({ spares: true });
const before = interceptGit(world);

/** Like a Python environment, it writes its own path. It also keeps a line for each run. */
const SETUP = "mkdir -p env && pwd > env/home && cat a.txt > env/built && echo run >> env/runs";
const START = { action: "start", manual: true };
const IGNORED = { ".gitignore": "env\n.env\n" };
const withSetup = (setup, more = "") => configured(`[worktree]\nsetup = ${quoted(setup)}\n${more}`, IGNORED);

/** The spares that are finished, each with its folder and its commit. */
function sparesOf(repo) {
  return readdirSync(`${repo.path}/.git/worktrees`).flatMap((name) => {
    const read = (file) => readFileSync(`${repo.path}/.git/worktrees/${name}/${file}`, "utf8");
    try {
      return [{ ...JSON.parse(read("muster-spare")), folder: world.at(`${read("gitdir").trim()}/..`) }];
    } catch {
      return [];
    }
  });
}

/** A spare is made once a task has started. */
async function readySpare(repo) {
  const tip = repo.git("rev-parse", "main");
  const spare = await until("a spare", () => sparesOf(repo).find(({ commit }) => commit === tip));
  return spare.folder;
}

async function setUpTask(repo, title) {
  const task = await repo.manualTask(title);
  assert.equal((await atRest(world, repo, task.id)).setup.state, "passed");
  return task;
}

test("the next task begins with its setup done, where the setup ran, and with nothing of another task", async () => {
  const repo = await withSetup(SETUP, 'copy = [".env"]\n');
  repo.write({ ".env": "KEY=1\n" });
  const first = await setUpTask(repo);
  first.worktree.write({ "env/secret": "", "work.txt": "work\n" });
  const spare = await readySpare(repo);
  assert.ok((await repo.muster("project", "disk")).spare > 0);

  const { id, worktree } = await setUpTask(repo);
  assert.equal(worktree.path, spare.path);
  assert.equal(worktree.read("env/home"), `${worktree.path}\n`);
  assert.deepEqual([worktree.read("env/runs"), worktree.read(".env")], ["run\n", "KEY=1\n"]);
  assert.match((await jobsOf(repo, id))[0].detail, /before the task began/);
  assert.ok(!worktree.exists("env/secret") && !worktree.exists("work.txt"));
  assert.equal(worktree.git("status", "--short", "--branch"), `## muster/${id}-a-task`);

  // The copied file stays out of the diff, as in any worktree.
  worktree.write({ ".gitignore": "env\n" });
  assert.deepEqual(
    (await repo.hunks(id)).map(({ path }) => path),
    [".gitignore"],
  );
  assert.notEqual((await readySpare(repo)).path, worktree.path);
});

test("a Python environment and Node packages that were installed in the spare work in its task", async () => {
  // A version manager's Python would be outside the home folder of this world.
  const setup =
    "/usr/bin/python3 -m venv --without-pip .venv && npm install --offline --no-package-lock --no-audit";
  const repo = await configured(`[worktree]\nsetup = ${quoted(setup)}\n`, {
    ".gitignore": ".venv\nnode_modules\n",
    "package.json": JSON.stringify({ dependencies: { where: "file:where" } }),
    "where/package.json": JSON.stringify({ name: "where", version: "1.0.0" }),
    "where/index.js": "console.log(__dirname);\n",
  });
  await setUpTask(repo);
  await readySpare(repo);
  const { id, worktree } = await setUpTask(repo);
  assert.match((await jobsOf(repo, id))[0].detail, /before the task began/);
  const asked = ". .venv/bin/activate && python -c 'import sys; print(sys.prefix)' && node -r where -e ''";
  assert.equal((await sh(worktree, asked)).stdout, `${worktree.path}/.venv\n${worktree.path}/where\n`);
});

for (const step of ["worktree move", "symbolic-ref HEAD refs/heads/muster"]) {
  test(`a kill before the ${step} of a hand-over leaves the task ready to start`, async () => {
    const repo = await withSetup("true $MUSTER_TASK");
    await setUpTask(repo);
    await readySpare(repo);
    const { id } = await repo.muster("task", "add", "Second");
    const hasRun = before(step, world, KILL_ENGINE);
    await assert.rejects(world.api("POST", `/api/projects/${repo.project.id}/tasks/${id}/actions`, START));
    assert.ok(hasRun());

    assert.equal((await repo.muster("task", "show", id)).column, "todo");
    const worktree = world.at((await repo.muster("task", "start", id, "--manual")).worktree);
    assert.equal(worktree.git("status", "--short", "--branch"), `## muster/${id}-second`);
    await readySpare(repo);
    // The checkout, two tasks and the next spare.
    assert.equal(repo.git("worktree", "list").split("\n").length, 4);
  });
}

test("a task never gets what was built from an older target, or copied from an older file", async () => {
  const repo = await withSetup(SETUP, 'copy = [".env"]\n');
  repo.write({ ".env": "KEY=1\n" });
  await setUpTask(repo);
  await readySpare(repo);
  repo.commit("Followed by the spare", { "a.txt": "second\n" });
  const spare = await readySpare(repo);
  assert.equal(spare.read("env/built"), "second\n");

  await world.muster("stop");
  repo.commit("Made while Muster was stopped", { "a.txt": "third\n" });
  const { worktree } = await setUpTask(repo);
  assert.equal(worktree.path, spare.path);
  assert.deepEqual([worktree.read("env/built"), worktree.git("status", "--short")], ["third\n", ""]);

  const outdated = await readySpare(repo);
  repo.write({ ".env": "KEY=22\n" });
  assert.equal((await setUpTask(repo)).worktree.read(".env"), "KEY=22\n");
  await until("the outdated spare to go", () => !existsSync(outdated.path));
});

test("a setup that asks for its task is left for that task, whose folder gets its name", async () => {
  const repo = await withSetup("sh setup.sh");
  repo.commit("Add the script", { "setup.sh": 'mkdir env && echo "$MUSTER_TASK" > env/task\n' });
  await setUpTask(repo);
  const spare = await readySpare(repo);
  assert.equal(spare.exists("env"), false);

  const { id, worktree } = await setUpTask(repo, "Second");
  assert.deepEqual([basename(worktree.path), worktree.read("env/task")], [`${id}-second`, `${id}\n`]);
  assert.equal(spare.exists(), false);
});

test("a copied file that asks for a port keeps the setup out of the spare too", async () => {
  const repo = await withSetup("sh .env", 'copy = [".env"]\nports = ["web"]\n');
  repo.write({ ".env": 'mkdir env && echo "$MUSTER_PORT_WEB" > env/port\n' });
  await setUpTask(repo);
  await readySpare(repo);
  assert.match((await setUpTask(repo)).worktree.read("env/port"), /^2\d{4}\n$/);
});

test("a spare can be reclaimed, and turned off", async () => {
  const repo = await withSetup(SETUP);
  await setUpTask(repo);
  const reclaimed = await readySpare(repo);
  assert.equal((await repo.muster("project", "disk", "--reclaim", "spare")).spare, 0);
  assert.equal(reclaimed.exists(), false);

  await setUpTask(repo);
  const unwanted = await readySpare(repo);
  await repo.muster("config", "set", "worktree.spare", "false");
  assert.notEqual((await setUpTask(repo)).worktree.path, unwanted.path);
  await until("the spare to go", () => !unwanted.exists());
});
