import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  approvedTask,
  atRest,
  checkedTask,
  gatedWorld,
  jobsOf,
  latch,
  quoted,
  refusedMerge,
} from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, decide, decisions, numbered } from "../support/tasks.mjs";

const { world, newProject, configured } = gatedWorld();
const NOT_BOTH = "checks.test = '! test -e left -a -e right || { echo both; false; }'";

/** A project whose check waits for the test on a merge candidate, and a task that has got that far. */
async function heldMerge(t, ...flags) {
  const hold = await latch(t);
  const repo = await configured(`checks.test = ${quoted(`test ! -e moved || ${hold.command}`)}`);
  const task = await approvedTask(repo, { "b.txt": "b\n" });
  repo.commit("Move on", { moved: "" });
  await repo.muster("merge", task.id, "--no-wait", ...flags);
  return { repo, task, hold, run: await hold.next() };
}

test("a merge runs the checks itself, and a merge commit holds no rejected work", async () => {
  const repo = await configured("merge.method = 'merge'\nchecks.test = '! grep -q bad a.txt'");
  const { id, worktree } = await repo.manualTask("Tidy");
  worktree.commit("The agent's own", { "a.txt": numbered({ 2: "good", 20: "bad" }) });
  await repo.muster("task", "complete", id);
  await decide(repo, id, "reject", "bad");
  await repo.muster("review", "approve", id);
  await repo.muster("merge", id, "-m", "Land it\n\nWith care");

  assertHas((await jobsOf(repo, id)).at(-1), { place: "merge", state: "passed", detail: null });
  assert.equal(
    repo.git("log", "--topo-order", "--format=%s %an"),
    "Land it Test User\nTidy Test User\nInitial commit Test User",
  );
  assert.equal(repo.git("rev-list", "--count", "--merges", "main"), "1");
  assert.doesNotMatch(repo.git("log", "--patch", "--format=", "main", "--", "a.txt"), /bad/);
});

test("of two tasks that pass alone and fail together, the second is sent back with the failure", async (t) => {
  const repo = await configured(NOT_BOTH);
  const puppet = await addPuppet(t, world);
  const first = await approvedTask(repo, { left: "" });
  const turn = await puppet.begin(repo);
  await turn.finish(repo, { right: "" });
  await repo.muster("review", "approve", turn.id, "--wait");
  await repo.muster("merge", first.id);

  assert.match(
    (await refusedMerge(repo, turn.id, "checks_failed")).message,
    /together with what main has gained/,
  );
  const fix = await puppet.nextTurn();
  assert.match(fix.prompt, /\nboth\n/);
  assert.ok(fix.worktree.exists("left"), "the owner needs the other change to see the failure");
  assert.equal((await repo.muster("task", "show", turn.id)).column, "needsFix");
  await fix.finish(repo, { right: null, other: "" });
  await repo.muster("review", "approve", turn.id);
  assert.ok((await repo.muster("merge", turn.id)).mergedCommit);
});

test("the person can override a failed check, also after the task was sent back", async () => {
  const repo = await configured(NOT_BOTH);
  const alone = await approvedTask(repo, { left: "", right: "" });
  await refusedMerge(repo, alone.id, "checks_failed");
  assertHas(await repo.muster("task", "show", alone.id), { column: "approved", attention: "merge" });

  const { id } = await approvedTask(repo, { right: "" });
  repo.commit("Left", { left: "" });
  await refusedMerge(repo, id, "checks_failed");
  assertHas(await repo.muster("task", "show", id), { column: "needsFix", attention: "merge" });
  assert.ok((await repo.muster("merge", id, "--override", "The check is wrong")).mergedCommit);
});

test("a commit made during the checks is kept, and the new candidate is checked too", async (t) => {
  const { repo, task, hold, run } = await heldMerge(t);
  const theirs = repo.commit("Meanwhile", { "c.txt": "c\n" });
  run.release();
  const again = await hold.next();
  assert.equal(repo.git("rev-parse", "main"), theirs);
  again.release();
  assert.equal((await atRest(world, repo, task.id)).mergedCommit, repo.git("rev-parse", "main"));
  assert.equal(repo.git("rev-parse", "main^"), theirs);
});

test("an edit, a rejection or a cancellation during the checks takes the task out of the queue", async (t) => {
  const interruptions = [
    [({ task, run }) => [task.worktree.write({ "b.txt": "unread\n" }), run.release()], "review"],
    [({ repo, task }) => decide(repo, task.id, "reject", "b"), "review"],
    [({ repo, task }) => repo.muster("merge", task.id, "--cancel"), "approved"],
  ];
  for (const [interrupt, column] of interruptions) {
    const held = await heldMerge(t);
    await interrupt(held);
    await held.run.ended;
    assertHas(await atRest(world, held.repo, held.task.id), { column, merging: null, mergedCommit: null });
    assert.equal(held.repo.exists("b.txt"), false);
  }
});

test("the queue outlives a restart", async (t) => {
  const { repo, task, hold } = await heldMerge(t, "-m", "As asked");
  await repo.muster("stop");
  await repo.muster("task", "list");
  (await hold.next()).release();
  assert.ok((await atRest(world, repo, task.id)).mergedCommit);
  assert.equal(repo.git("log", "-1", "--format=%s"), "As asked");
});

test("auto_merge merges what is approved, through the same gates", async () => {
  const repo = await configured(`review.auto_merge = true\n${NOT_BOTH}`);
  const good = await completedTask(repo, { "b.txt": "" });
  assert.ok((await repo.muster("review", "approve", good.id, "--wait")).mergedCommit);
  const bad = await completedTask(repo, { left: "", right: "" });
  assert.equal((await repo.refusal("review", "approve", bad.id, "--wait")).code, "checks_failed");
  assert.equal(repo.exists("left"), false);
});

test("ten tasks merged at once, while someone commits, all land or are sent back, and undo nothing", async () => {
  const repo = await configured(NOT_BOTH);
  const names = ["left", "right", ...Array.from({ length: 8 }, (_, index) => `task-${index}`)];
  const tasks = await Promise.all(names.map((name) => approvedTask(repo, { [name]: `${name}\n` }, name)));

  const git = (...args) => promisify(execFile)("git", args, { cwd: repo.path, env: repo.env });
  const committed = [];
  const keepCommitting = async () => {
    while (committed.length < 12) {
      const name = `user-${committed.length}`;
      repo.write({ [name]: `${name}\n` });
      // Git refuses whichever of two writers comes second, and a person then tries again.
      await git("add", name)
        .then(() => git("commit", "-m", name, "--", name))
        .then(
          () => committed.push(name),
          () => {},
        );
      await repo.muster("task", "list");
    }
  };
  const [results] = await Promise.all([
    Promise.all(tasks.map(({ id }) => repo.run("merge", id))),
    keepCommitting(),
  ]);

  const cards = (await repo.muster("task", "list")).tasks;
  const sentBack = cards.filter(({ mergedCommit }) => !mergedCommit);
  assert.deepEqual(
    sentBack.map(({ column }) => column),
    ["needsFix"],
    results.map(({ stderr }) => stderr).join(""),
  );
  const landed = [...names.filter((name) => name !== sentBack[0].title), ...committed].sort();
  const log = repo.git(
    "log",
    "--format=",
    "--name-status",
    "main",
    `^${repo.git("rev-list", "--max-parents=0", "main")}`,
  );
  assert.deepEqual(
    log.split("\n").sort(),
    landed.map((name) => `A\t${name}`),
  );
  assert.equal(repo.git("status", "--porcelain"), "");
});

test("a partial merge lands only the person's accepted hunks, and the rest keep their decisions", async () => {
  const repo = await configured("checks.test = '! grep -q rejected a.txt'");
  const edits = { 2: "accepted", 10: "rejected", 20: "pending" };
  const { id, worktree } = await checkedTask(repo, { "a.txt": numbered(edits) });
  const dependent = await repo.muster("task", "add", "Later", "--blocked-by", id);
  await refusedMerge(repo, id, "invalid_input", "--accepted");
  await decide(repo, id, "accept", "accepted");
  await decide(repo, id, "reject", "rejected");
  repo.commit("Upstream", { "a.txt": numbered({ 28: "upstream" }) });

  const card = await repo.muster("merge", id, "--accepted");
  assertHas(card, { mergedCommit: null, landed: [repo.git("rev-parse", "main")] });
  assert.equal(repo.read("a.txt"), numbered({ 2: "accepted", 28: "upstream" }));
  assert.equal(worktree.read("a.txt"), numbered({ ...edits, 28: "upstream" }));
  assert.deepEqual(await decisions(repo, id), { rejected: "rejected", pending: "pending" });
  assert.match((await repo.refusal("undo", id)).hint, /revert/);
  assert.equal((await repo.refusal("task", "start", dependent.id, "--manual")).code, "blocked");

  await decide(repo, id, "accept", "rejected");
  await refusedMerge(repo, id, "checks_failed", "--accepted");
  await decide(repo, id, "reject", "rejected");
  await repo.muster("review", "approve", id);
  await repo.muster("merge", id);
  const revert = await repo.muster("task", "revert", id);
  await repo.muster("review", "approve", revert.id);
  await repo.muster("merge", revert.id);
  assert.equal(
    repo.read("a.txt"),
    numbered({ 28: "upstream" }),
    "a revert takes back both of the task's commits",
  );
});

test("a follow-up needs a merged task, and a revert that conflicts asks for a resolution", async () => {
  const repo = await newProject();
  const { id } = await approvedTask(repo, { "a.txt": numbered({ 2: "two" }) }, "Spell it");
  assert.equal((await repo.refusal("task", "continue", id)).code, "invalid_input");
  const { mergedCommit } = await repo.muster("merge", id);
  assertHas(await repo.muster("task", "continue", id, "Spell more"), {
    title: "Spell more",
    column: "todo",
    description: `Follows #${id} (Spell it), which was merged as ${mergedCommit.slice(0, 8)}.`,
  });

  repo.commit("Later", { "a.txt": numbered({ 2: "TWO" }) });
  const revert = await repo.muster("task", "revert", id);
  assertHas(revert, { title: "Revert: Spell it", column: "needsFix", audit: { failures: 2, warnings: 0 } });
});

test("whoever waits for a merge that is asked for again gets the outcome of that", async (t) => {
  const { repo, task, hold } = await heldMerge(t);
  const first = repo.refusal("merge", task.id, "-m", "One");
  await hold.next();
  await repo.muster("merge", task.id, "-m", "Two", "--no-wait");
  (await hold.next()).release(1);
  // The check passes on the target.
  (await hold.next()).release();
  assert.equal((await first).code, "checks_failed");
});

test("a task whose target was renamed can be pointed at the new name", async () => {
  const repo = await newProject();
  const { id } = await approvedTask(repo, { "b.txt": "" });
  repo.git("branch", "--move", "trunk");
  assert.match((await repo.refusal("merge", id)).hint, /task edit --target/);
  await repo.muster("task", "edit", id, "--target", "trunk");
  assert.equal((await repo.muster("merge", id)).mergedCommit, repo.git("rev-parse", "trunk"));
});

test("a check that is added during a merge runs before it lands", async (t) => {
  const { repo, task, hold, run } = await heldMerge(t);
  await repo.muster("config", "set", "checks.more", "test ! -e b.txt");
  run.release();
  // The held check runs again on the candidate, and once on the target.
  (await hold.next()).release();
  (await hold.next()).release();
  const { checks, mergeProblem } = await atRest(world, repo, task.id);
  assert.deepEqual([checks.state, mergeProblem.code], ["failed", "checks_failed"]);
});

test("a thread that is opened while the merge's checks run stops the merge", async (t) => {
  const hold = await latch(t);
  const repo = await configured(`checks.test = ${quoted(hold.command)}`);
  const approving = approvedTask(repo, { "b.txt": "b\n" });
  (await hold.next()).release();
  const { id } = await approving;
  const refusal = refusedMerge(repo, id, "open_threads");
  const check = await hold.next();
  await repo.muster("comment", id, "Wait, is this right?");
  check.release();
  await refusal;
});
