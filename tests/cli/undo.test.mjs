import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertHas,
  completedTask,
  decide,
  decisions,
  numbered,
  rebase,
  sharedWorld,
} from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();
const WORK = numbered({ 3: "good", 20: "bad" });

/** A task that was sent back with its "bad" hunk taken out. */
async function sentBack() {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": WORK });
  await decide(repo, id, "reject", "bad");
  await repo.muster("review", "request-changes", id);
  return { repo, id, worktree };
}

test("decisions and a verdict are undone and redone in order, across restarts", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": WORK });
  const state = async () => ({
    decisions: await decisions(repo, id),
    returned: (await repo.hunks(id)).some(({ returned }) => returned),
    column: (await repo.muster("task", "show", id)).column,
    file: worktree.read("a.txt"),
  });
  const states = [await state()];
  for (const step of [
    () => repo.muster("hunk", "accept", id, "--rest"),
    () => decide(repo, id, "reject", "bad"),
    () => repo.muster("review", "approve", id),
  ]) {
    await step();
    states.push(await state());
  }
  assertHas(states[3], { column: "approved", file: numbered({ 3: "good" }) });

  for (const [command, visited] of [
    ["undo", [2, 1, 0]],
    ["redo", [1, 2, 3]],
  ]) {
    await world.muster("stop");
    for (const index of visited) {
      await repo.muster(command, id);
      assert.deepEqual(await state(), states[index], `${command} to state ${index}`);
    }
    await repo.refusal(command, id);
  }
  await repo.muster("merge", id);
  assert.equal(repo.read("a.txt"), numbered({ 3: "good" }));
});

test("a new decision ends what could be redone", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": WORK });
  await decide(repo, id, "accept", "bad");
  assert.match((await repo.run("undo", id)).stdout, /^Undid accepting 1 hunk\./);
  await decide(repo, id, "accept", "good");
  await repo.refusal("redo", id);
  assert.deepEqual(await decisions(repo, id), { good: "accepted", bad: "pending" });
});

test("undoing a verdict brings its hunks back, and keeps later edits elsewhere", async () => {
  const { repo, id, worktree } = await sentBack();
  worktree.write({ "a.txt": numbered({ 3: "good", 10: "later" }) });
  assertHas(await repo.muster("undo", id), { column: "completed" });
  assert.equal(worktree.read("a.txt"), numbered({ 3: "good", 10: "later", 20: "bad" }));
});

test("undoing a verdict after a rebase keeps the target's changes", async () => {
  const { repo, id, worktree } = await sentBack();
  repo.commit("Upstream", { "a.txt": `up\n${numbered()}` });
  rebase(worktree);
  await repo.muster("undo", id);
  assert.equal(worktree.read("a.txt"), `up\n${WORK}`);
  assert.deepEqual(await decisions(repo, id), { good: "pending", bad: "rejected" });
});

test("an undo that later edits overlap is refused, and works again once they are gone", async () => {
  const { repo, id, worktree } = await sentBack();
  const rewritten = numbered({ 3: "good", 20: "rewritten" });
  worktree.write({ "a.txt": rewritten });
  const { code, message } = await repo.refusal("undo", id);
  assert.equal(code, "undo_overlap");
  assert.match(message, /a\.txt/);
  assert.equal(worktree.read("a.txt"), rewritten);
  assertHas(await repo.muster("task", "show", id), { column: "needsFix" });

  worktree.write({ "a.txt": numbered({ 3: "good" }) });
  await repo.muster("undo", id);
  assert.equal(worktree.read("a.txt"), WORK);
});

test("redoing an approval doesn't approve what was written since", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": WORK });
  await repo.muster("review", "approve", id);
  await repo.muster("undo", id);
  worktree.write({ "b.txt": "unread\n" });
  await repo.run("redo", id);
  await repo.refusal("merge", id);
  assert.equal(repo.exists("b.txt"), false);
});

test("undo reaches back past an approval that has lapsed", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": WORK });
  await repo.muster("review", "approve", id);
  await decide(repo, id, "reject", "bad");
  await repo.muster("undo", id);
  assert.deepEqual(await decisions(repo, id), { good: "pending", bad: "pending" });
  assertHas(await repo.muster("undo", id), { column: "completed" });
});

test("undoing an approval that closed the task brings the work back", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "b.txt": "only hunk\n" });
  await decide(repo, id, "reject", "only hunk");
  await repo.muster("review", "approve", id);
  const undone = await repo.muster("undo", id);
  assertHas(undone, { closed: false, column: "completed" });
  assert.equal(repo.at(undone.worktree).read("b.txt"), "only hunk\n");
});

test("undoing a rejection brings back the approval that it voided, but not for other files", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": WORK });
  const column = async () => (await repo.muster("task", "show", id)).column;
  await repo.muster("review", "approve", id);
  await decide(repo, id, "reject", "bad");
  await decide(repo, id, "reject", "good");
  const columns = [];
  for (const command of ["undo", "undo", "redo"]) {
    await repo.muster(command, id);
    columns.push(await column());
  }
  assert.deepEqual(columns, ["review", "approved", "review"]);

  worktree.write({ "b.txt": "unread\n" });
  await repo.muster("undo", id);
  assert.equal(await column(), "review");
});
