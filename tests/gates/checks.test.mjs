import assert from "node:assert/strict";
import { test } from "node:test";
import { atRest, checkedTask, gatedWorld, jobsOf, latch, outputOf, quoted } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, configured } = gatedWorld();

test("a result belongs to one tree, and what a check writes never enters the diff", async () => {
  const repo = await configured(
    "[checks]\nformat = 'echo x >> a.txt; echo x > litter; cat b.txt'\nnext = 'git diff --quiet'",
  );
  const { id, worktree, card } = await checkedTask(repo, { "b.txt": "first\n" });
  const diff = await repo.muster("diff", id);
  assertHas(card.checks, { state: "passed", tree: diff.tree, stale: false });
  assert.deepEqual(
    diff.files.map(({ path }) => path),
    ["b.txt"],
  );

  worktree.write({ "b.txt": "second\n" });
  await until("the result to go stale", async () => (await repo.muster("task", "show", id)).checks.stale);
  assert.match((await repo.run("check", id, "--wait")).stdout, /\n {2}second\nformat passed/);
});

test("a check that hangs, floods or leaves children is ended and reported", async (t) => {
  const [hang, child] = [await latch(t), await latch(t)];
  const cases = [
    [
      `limits.check_seconds = 2\nchecks.it = ${quoted(`test -e b.txt || exit 0; trap '' TERM; ${hang.command}`)}`,
      "failed",
      /timed out after 2 s/,
    ],
    ["checks.it = 'test ! -e b.txt || yes'", "failed", /after printing 256 MiB/],
  ];
  for (const [config, state, detail] of cases) {
    const repo = await configured(config);
    const { id, card } = await checkedTask(repo, { "b.txt": "b\n" });
    assert.equal(card.checks.state, state);
    assert.match(card.checks.problem.message, detail);
    assert.ok((await outputOf(repo, id, "it")).length <= 2 ** 20);
  }

  const parent = await latch(t);
  const repo = await configured(`checks.it = ${quoted(`(setsid ${child.command} &); ${parent.command}`)}`);
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const detached = await child.next();
  (await parent.next()).release();
  await detached.ended;
  assert.equal((await atRest(world, repo, id)).checks.state, "passed");
  assert.match((await jobsOf(repo, id))[0].detail, /left running/);
});

test("no more checks run at once than the limit allows, and one that is stopped makes room", async (t) => {
  const hold = await latch(t);
  const repo = await configured(`limits.checks_at_once = 1\nchecks.test = ${quoted(hold.command)}`);
  const first = await completedTask(repo, { "b.txt": "b\n" });
  const run = await hold.next();
  const second = await completedTask(repo, { "c.txt": "c\n" });
  const states = async () => (await repo.muster("task", "list")).tasks.map(({ checks }) => checks.state);
  assert.deepEqual(await states(), ["running", "queued"]);

  await repo.muster("check", first.id, "--stop");
  await run.ended;
  const next = await hold.next();
  assert.equal(next.cwd, run.cwd);
  next.release();
  await atRest(world, repo, second.id);
  assert.deepEqual(await states(), ["stopped", "passed"]);
});

test("a check that wrecks its worktree doesn't stop the next", async () => {
  const repo = await configured("checks.test = 'cat a.txt && rm -rf ./*'");
  for (const name of ["b.txt", "c.txt"]) {
    assert.equal((await checkedTask(repo, { [name]: "" })).card.checks.state, "passed");
  }
});

test("checks that a restart cuts short run again", async (t) => {
  const hold = await latch(t);
  const repo = await configured(`checks.test = ${quoted(hold.command)}`);
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const cut = await hold.next();
  await repo.muster("stop");
  await cut.ended;
  await repo.muster("task", "list");
  (await hold.next()).release();
  assert.equal((await atRest(world, repo, id)).checks.state, "passed");
});

test("a failure goes back to the owner with its output, only so often, and changes no state", async (t) => {
  const repo = await configured("limits.fix_attempts = 2\nchecks.test = 'cat b.txt; grep -q good b.txt'", {
    "b.txt": "good\n",
  });
  const puppet = await addPuppet(t, world);
  let turn = await puppet.begin(repo);
  for (const attempt of ["bad 1", "bad 2"]) {
    await turn.handIn({ "b.txt": `${attempt}\n` });
    turn.end();
    turn = await puppet.nextTurn();
    assert.ok(
      turn.prompt.includes(`### test (exit code 1)`) && turn.prompt.includes(`\n${attempt}\n`),
      turn.prompt,
    );
    assertHas(await repo.muster("task", "show", turn.id), { column: "completed", attention: null });
  }
  await turn.handIn({ "b.txt": "bad 3\n" });
  turn.end();
  const rested = await atRest(world, repo, turn.id);
  assert.deepEqual([rested.checks.state, rested.run.state, rested.attention], ["failed", "idle", "review"]);
});

test("edits made after completing are checked too", async (t) => {
  const repo = await configured("limits.fix_attempts = 0\nchecks.test = '! grep -q bad b.txt'");
  const turn = await (await addPuppet(t, world)).begin(repo);
  await turn.handIn({ "b.txt": "good\n" });
  turn.worktree.write({ "b.txt": "bad\n" });
  turn.end();
  assertHas((await atRest(world, repo, turn.id)).checks, { state: "failed", stale: false });
});

test("an owner who asks for the checks gets the result as its next turn", async (t) => {
  const repo = await configured("checks.test = 'true'");
  const puppet = await addPuppet(t, world);
  const turn = await puppet.begin(repo);
  await (await turn.board()).call("task_run_checks", { taskId: turn.id });
  turn.end();
  assert.match((await puppet.nextTurn()).prompt, /The checks passed/);
});

test("in a sparse checkout, checks see every file, as in a fresh clone", async () => {
  const repo = await configured("checks.test = 'cat */*.txt && git status --short'", {
    "in/a.txt": "",
    "out/edited.txt": "",
    "out/untouched.txt": "untouched\n",
  });
  repo.git("sparse-checkout", "set", "--sparse-index", "in");
  const { id } = await checkedTask(repo, { "out/edited.txt": "edited\n" });
  assert.equal(await outputOf(repo, id, "test"), "edited\nuntouched\n");
  assert.ok(!repo.exists("out"));
});

test("neither a check's edits to a submodule nor a deleted copy reaches the next task's checks", async () => {
  const repo = await configured(
    "worktree.copy = ['.env']\nchecks.test = 'cat .env lib/v; echo dirty >> lib/v'",
  );
  repo.git("submodule", "--quiet", "add", world.repository({ v: "clean\n" }, { name: "lib" }).path, "lib");
  repo.commit("Library", { ".gitignore": ".env\n", ".env": "secret\n" });
  const seen = async (name) => outputOf(repo, (await checkedTask(repo, { [name]: "" })).id, "test");
  assert.equal(await seen("b.txt"), "secret\nclean\n");
  repo.write({ ".env": null });
  assert.match(await seen("c.txt"), /No such file.*\nclean\n$/);
});
