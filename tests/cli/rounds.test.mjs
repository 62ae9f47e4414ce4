// Each hunk is read once, through edits, rebases and rounds of review.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertHas,
  completedTask,
  decide,
  decisions,
  land,
  numbered,
  rebase,
  sharedWorld,
} from "../support/tasks.mjs";

const { newProject } = sharedWorld();

/** A task whose "good" hunk is accepted and whose "bad" one is rejected. */
async function decidedTask() {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 10: "good", 20: "bad" }) });
  await decide(repo, id, "accept", "good");
  await decide(repo, id, "reject", "bad", "-m", "Too slow");
  return { repo, id, worktree };
}

test("decisions stay when lines are added above them, committed or not", async () => {
  const { repo, id, worktree } = await decidedTask();
  worktree.write({ "a.txt": `top\n${numbered({ 10: "good", 20: "bad" })}` });
  const { revision } = await repo.muster("diff", id);
  worktree.commit("Work");
  assert.deepEqual(await decisions(repo, id), { top: "pending", good: "accepted", bad: "rejected" });
  assertHas(await repo.muster("diff", id), { revision });
});

test("decisions stay through a rebase, unless upstream touched their lines", async () => {
  const { repo, id, worktree } = await decidedTask();
  const moved = repo.commit("Upstream", { "a.txt": `up\nstream\n${numbered()}` });
  rebase(worktree);
  assertHas(await repo.muster("diff", id), { base: moved });
  assert.deepEqual(await decisions(repo, id), { good: "accepted", bad: "rejected" });
  assert.equal((await repo.hunks(id))[1].reason, "Too slow");

  repo.commit("Upstream again", { "a.txt": `up\nstream\n${numbered({ 10: "theirs" })}` });
  worktree.git("rebase", "--quiet", "--strategy-option=theirs", "main");
  assert.deepEqual(await decisions(repo, id), { good: "pending", bad: "rejected" });
});

for (const [kind, path, original] of [
  ["a new file", "new.txt", null],
  ["a hunk", "a.txt", "start\nend\n"],
]) {
  const version = (edits) => `start\n${numbered(edits, 400)}end\n`;

  async function editedAfterAcceptance() {
    const repo = await newProject({ "a.txt": "start\nend\n" });
    const { id, worktree } = await completedTask(repo, { [path]: version() });
    await decide(repo, id, "accept", "line 400");
    worktree.write({ [path]: version({ 200: "fixed" }) });
    return { repo, id, worktree };
  }

  test(`${kind} that is edited after its acceptance shows only the edit, and rejecting it undoes only that`, async () => {
    const { repo, id } = await editedAfterAcceptance();
    const [{ decision, sinceAccepted }] = await repo.hunks(id);
    assert.equal(decision, "pending");
    assert.equal(sinceAccepted.changes.length, 1);
    assertHas(sinceAccepted.changes[0], { removed: "line 200\n", added: "fixed\n", newStart: 201 });
    assert.doesNotMatch((await repo.run("diff", id)).stdout, /line 100/);

    await decide(repo, id, "reject", "fixed");
    await land(repo, id);
    assert.equal(repo.read(path), version());
  });

  test(`--entirely rejects ${kind} back to the base`, async () => {
    const { repo, id, worktree } = await editedAfterAcceptance();
    await decide(repo, id, "reject", "fixed", "--entirely");
    await repo.muster("review", "request-changes", id);
    assert.equal(worktree.exists(path) ? worktree.read(path) : null, original);
  });
}

test("a rejected hunk that comes back is marked, escapes --rest, and stays out of the merge", async () => {
  const { repo, id, worktree } = await decidedTask();
  await repo.muster("review", "request-changes", id);
  worktree.write({ "a.txt": numbered({ 10: "good", 20: "bad" }) });
  repo.commit("Upstream", { "a.txt": `up\n${numbered()}` });
  rebase(worktree);
  await repo.muster("task", "complete", id);
  assertHas((await repo.hunks(id))[1], { added: "bad\n", decision: "rejected", returned: true });
  await repo.muster("hunk", "accept", id, "--rest");
  await land(repo, id);
  assert.equal(repo.read("a.txt"), `up\n${numbered({ 10: "good" })}`);
});

test("a hunk that was rejected before a rebase and taken out after it is marked when it comes back", async () => {
  const { repo, id, worktree } = await decidedTask();
  repo.commit("Upstream", { "a.txt": `up\n${numbered()}` });
  rebase(worktree);
  await repo.hunks(id);
  await repo.muster("review", "request-changes", id);
  worktree.write({ "a.txt": `up\n${numbered({ 10: "good", 20: "bad" })}` });
  assertHas((await repo.hunks(id))[1], { added: "bad\n", decision: "rejected", returned: true });
});

test("a returned hunk merges once the reviewer accepts it", async () => {
  const { repo, id, worktree } = await decidedTask();
  await repo.muster("review", "request-changes", id);
  worktree.write({ "a.txt": numbered({ 10: "good", 20: "bad" }) });
  await repo.muster("task", "complete", id);
  await decide(repo, id, "accept", "bad");
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 10: "good", 20: "bad" }));
});

test("--since-review shows the owner's new work, and neither the take-out nor a rebase", async () => {
  const { repo, id, worktree } = await decidedTask();
  assert.equal((await repo.hunks(id, "--since-review")).length, 2, "with no verdict yet, everything");
  await repo.muster("review", "request-changes", id);
  assert.deepEqual(await repo.hunks(id, "--since-review"), []);

  repo.commit("Upstream", { "a.txt": `up\n${numbered()}`, "other.txt": "o\n" });
  rebase(worktree);
  assert.deepEqual(await repo.hunks(id, "--since-review"), []);

  worktree.write({ "a.txt": `up\n${numbered({ 10: "good", 25: "fix" })}` });
  const since = await repo.hunks(id, "--since-review");
  assert.deepEqual(
    since.map(({ added }) => added),
    ["fix\n"],
  );
  await repo.muster("hunk", "accept", id, since[0].id);
  assert.deepEqual(await decisions(repo, id), { good: "accepted", fix: "accepted" });
});

test("--since-review never hides an undecided hunk, though it is as it was at the verdict", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 10: "never shown" }) });
  await repo.muster("review", "request-changes", id, "-m", "Add a test");
  worktree.write({ "test.txt": "shown\n" });
  const since = await repo.hunks(id, "--since-review");
  assert.deepEqual(
    since.map(({ added, unchanged }) => [added, unchanged]),
    [
      ["never shown\n", true],
      ["shown\n", undefined],
    ],
  );
});

test("any two revisions can be compared, and an earlier one restored with its decisions", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const revisions = [];
  for (const files of [{ "b.txt": "one\n" }, { "b.txt": "two\n" }, { "b.txt": null, "c.txt": "three\n" }]) {
    worktree.write(files);
    revisions.push((await repo.muster("diff", id)).revision);
    if (revisions.length === 1) await decide(repo, id, "accept", "one");
  }
  const [one, two] = revisions;
  const changes = async (...flags) =>
    (await repo.hunks(id, ...flags)).map((hunk) => [hunk.removed, hunk.added]);
  assert.deepEqual(await changes("--from", one, "--to", two), [["one\n", "two\n"]]);
  assert.deepEqual(await changes("--from", two, "--to", one), [["two\n", "one\n"]]);
  assert.deepEqual(await changes("--to", two), [["", "two\n"]]);
  assert.deepEqual(await changes("--from", two), [
    ["two\n", ""],
    ["", "three\n"],
  ]);

  worktree.write({ "unsaved.txt": "in no revision yet\n" });
  await repo.muster("revision", "restore", id, one);
  assert.deepEqual(await decisions(repo, id), { one: "accepted" });
  assert.equal(worktree.exists("unsaved.txt"), false);
  await repo.muster("undo", id);
  assert.deepEqual(Object.keys(await decisions(repo, id)), ["three", "in no revision yet"]);
});

test("restoring a revision from before a rebase doesn't revert the target's commits", async () => {
  const { repo, id, worktree } = await decidedTask();
  const { revision } = await repo.muster("diff", id);
  repo.commit("Upstream", { "other.txt": "o\n" });
  rebase(worktree);
  worktree.write({ "b.txt": "later\n" });
  await repo.muster("revision", "restore", id, revision);
  assert.deepEqual(await decisions(repo, id), { good: "accepted", bad: "rejected" });
  await land(repo, id);
  assert.equal(repo.git("ls-files"), "a.txt\nother.txt");
});
