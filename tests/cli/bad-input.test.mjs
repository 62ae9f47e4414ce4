// Bad input gets a message that names the cause and a next step, and changes nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, numbered, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

/** Asserts that each `[command line, message]` is refused, with the board and the repository as they were. */
async function assertRefused(repo, cases) {
  const state = async () => ({
    ...(await repo.muster("task", "list")),
    ...(await repo.muster("member", "list")),
    ...(await repo.muster("agent", "list")),
    git: [repo.git("for-each-ref"), repo.git("worktree", "list"), repo.git("status", "--porcelain")],
  });
  const before = await state();
  for (const [line, cause] of cases) {
    const { message } = await repo.refusal(...line.split(" ").map((word) => (word === "''" ? "" : word)));
    assert.match(message, cause, `${line}: ${message}`);
  }
  assert.deepEqual(await state(), before);
}

test("only a repository with a commit becomes a project", async () => {
  const before = await world.muster("project", "list");
  world.write({ "plain/a.txt": "a\n" });
  world.git("init", "--quiet", "unborn");
  assert.match((await world.refusal("project", "add", "plain")).message, /plain.*not.* git repository/);
  assert.match((await world.refusal("project", "add", "missing")).message, /missing/);
  const unborn = await world.refusal("project", "add", "unborn");
  assert.match(unborn.message, /no commit/);
  assert.match(unborn.hint, /commit/);
  const broken = world.repository({ "muster.toml": "target = [\n" }, { name: "broken" });
  assert.match((await broken.refusal("project", "add")).message, /muster\.toml/);

  await world.at("plain").refusal("task", "add", "Lost");
  assert.match((await broken.refusal("task", "add", "Lost")).hint, /muster project add/);
  assert.deepEqual(await world.muster("project", "list"), before);
  assert.equal(world.exists("plain/.git"), false);
});

test("with no git identity the merge waits, and says how to set one", async () => {
  const repo = await newProject();
  repo.git("config", "user.name", "");
  repo.git("config", "user.email", "");
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  await repo.muster("review", "approve", id);
  const main = repo.git("rev-parse", "main");
  assert.match((await repo.refusal("merge", id)).hint, /git config.*user\.name/);
  assert.equal(repo.git("rev-parse", "main"), main);
  assertHas(await repo.muster("task", "show", id), { column: "approved", mergedCommit: null });

  repo.git("config", "--remove-section", "user");
  await repo.muster("merge", id);
  assert.equal(repo.read("b.txt"), "b\n");
});

test("what doesn't exist is named", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": numbered({ 3: "three" }) });
  const [hunk] = await repo.hunks(id);
  await assertRefused(repo, [
    ["task show 99", /task 99/],
    ["merge 99", /task 99/],
    ["task add T --blocked-by 99", /task 99/],
    ["task add T --owner nobody", /nobody/],
    ["task add T --agent nothing", /nothing/],
    ["task add T --target nowhere", /nowhere/],
    ["task add T --from nowhere", /nowhere/],
    ["task add T --from=--all", /--all/],
    ["member add ann --agent nothing", /nothing/],
    [`hunk accept 1 ${hunk.id} ffffffff`, /ffffffff/],
    ["hunk accept 1 ''", /hunk/],
    ["hunk accept 1 --file b.txt", /b\.txt/],
    [`hunk reject 1 ${hunk.id} --lines 20`, /line/],
    ["hunk origin 1 ffffffff", /ffffffff/],
    ["comment 1 Why --file b.txt", /b\.txt/],
    ["comment 1 Why --file a.txt --line 31", /31/],
    ["comment 1 Why --file a.txt --line 0", /line/],
    ["comment 1 Why --file a.txt --line 5 --end-line 4", /line/],
    ["comment 1 Why --reply-to 999", /999/],
    ["diff 1 --from 99", /99/],
    ["revision restore 1 99", /99/],
    ["review approve 1 --revision 99", /99/],
    ["review request 1 --reviewer nobody", /nobody/],
    ["permission allow 1", /nothing/],
  ]);
});

test("empty text, and names that are taken or would pass for the person, are refused", async () => {
  const repo = await newProject();
  await world.muster("agent", "add", "cat", "--", "cat");
  await repo.muster("member", "add", "ann", "--agent", "cat");
  await completedTask(repo, { "b.txt": "b\n" });
  await assertRefused(repo, [
    ["task add ''", /title/],
    ["task edit 1 --title ''", /title/],
    ["comment 1 ''", /comment/],
    ["member add ANN --agent cat", /ann/i],
    ["member add User --agent cat", /user/i],
    ["agent add user -- cat", /user/],
    ["agent add ../up -- cat", /name/],
    ["agent remove cat", /ann/],
  ]);
});

test("an illegal transition says where the task stands", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "To do");
  await repo.manualTask("In progress");
  await repo.muster("diff", 2);
  await completedTask(repo, { "b.txt": "b\n" });
  await assertRefused(repo, [
    ["task complete 1", /to do|pending|not.* started/i],
    ["task start 1", /agent/],
    ["diff 1", /start/],
    ["task restore 1", /to do|deleted/i],
    ["review approve 2", /in progress/i],
    ["review request 2", /in progress/i],
    ["task reopen 2", /in progress/i],
    ["task start 3 --manual", /completed/i],
    ["task complete 3", /completed/i],
    ["merge 3", /completed|approved/i],
    ["review request-changes 3", /what to change/],
    ["task follow-up 3 More", /agent/],
    ["undo 3", /nothing/],
    ["redo 3", /nothing/],
  ]);
});

test("an agent that isn't installed leaves the task in To do, with no worktree", async () => {
  const repo = await newProject();
  await world.muster("agent", "add", "absent", "--", "./no-such-program");
  await repo.muster("task", "add", "A task");
  await assertRefused(repo, [["task start 1 --agent absent --wait", /not installed/]]);
});

test("a second engine on the same data folder is refused, and the first goes on", async () => {
  await world.connection();
  const first = await world.muster("status");
  assert.equal((await world.refusal("serve")).code, "engine_running");
  assert.deepEqual(await world.muster("status"), first);
  await world.api("GET", "/api/projects");
});
