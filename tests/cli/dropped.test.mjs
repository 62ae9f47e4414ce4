// An accepted change that disappears needs the person's decision, however it went.

import assert from "node:assert/strict";
import { chmodSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertHas,
  completedTask,
  decide,
  decisions,
  land,
  numbered,
  sharedWorld,
} from "../support/tasks.mjs";

const { newProject } = sharedWorld();

const droppedOf = async (repo, id) => (await repo.muster("diff", id)).dropped;
const remove = (folder, name) => rmSync(join(folder.path, name), { recursive: true });

async function acceptAll(repo, id) {
  await repo.muster("diff", id);
  await repo.muster("hunk", "accept", id, "--rest");
}

async function acceptedTask(edits) {
  const repo = await newProject();
  const task = await completedTask(repo, { "a.txt": numbered(edits), "other.txt": "other\n" });
  await acceptAll(repo, task.id);
  return { repo, ...task };
}

/** Moves the task onto main as its owner would, with `files` as the resolution. */
function resolve(worktree, files) {
  worktree.git("reset", "--quiet", "--hard", "main");
  worktree.write(files);
}

test("a resolution that drops an accepted hunk stops approval until it is agreed to or put back", async () => {
  const { repo, id, worktree } = await acceptedTask({ 3: "mine", 20: "kept" });
  await repo.muster("review", "approve", id);
  repo.commit("Upstream", { "a.txt": numbered({ 3: "theirs", 10: "far" }), "main.txt": "main\n" });
  const resolved = numbered({ 3: "theirs", 10: "far", 20: "kept" });
  resolve(worktree, { "a.txt": resolved, "other.txt": "other\n" });

  const { dropped, counts } = await repo.muster("diff", id);
  assertHas(counts, { accepted: 2, pending: 0, dropped: 1 });
  assertHas(dropped[0], { path: "a.txt", line: 3, added: "mine\n", overwritesTarget: true });
  assert.match((await repo.run("diff", id)).stdout, /dropped since you accepted.*\+ mine.*1 dropped/s);

  const since = await repo.hunks(id, "--since-review");
  assert.match(since.map(({ removed }) => removed).join(""), /^<{7} .*\nmine\n={7}\n>{7} main\n$/);
  assert.equal(since.map(({ added }) => added).join(""), "", "nothing of the target's shows as new");

  await repo.muster("hunk", "accept", id, "--rest");
  assert.equal((await repo.refusal("review", "approve", id, "--force")).code, "dropped_changes");
  assert.equal((await repo.refusal("merge", id, "--accepted")).code, "dropped_changes");
  await repo.refusal("merge", id, "--override", "Now");

  assertHas(await repo.muster("hunk", "reject", id, dropped[0].id), { dropped: 0, pending: 1 });
  assert.equal(worktree.read("a.txt"), numbered({ 3: "mine", 10: "far", 20: "kept" }));
  await repo.muster("undo", id);
  assertHas(await repo.muster("hunk", "accept", id, dropped[0].id.slice(0, 6)), { dropped: 0 });
  await repo.muster("undo", id);
  assert.deepEqual(await droppedOf(repo, id), dropped);
  await repo.muster("redo", id);
  await land(repo, id);
  assert.equal(repo.read("a.txt"), resolved);
});

test("every kind of accepted change is missed when it is reverted, and comes back exactly", async () => {
  const repo = await newProject({
    "a.txt": numbered(),
    "gone.txt": "gone\n",
    "image.bin": "\0old",
    "run.sh": "true\n",
    "old.txt": numbered({}, 9).toUpperCase(),
    swap: "a file\n",
  });
  const { id, worktree } = await repo.manualTask();
  remove(worktree, "gone.txt");
  remove(worktree, "swap");
  worktree.git("mv", "old.txt", "renamed.txt");
  chmodSync(join(worktree.path, "run.sh"), 0o755);
  worktree.write({
    "a.txt": numbered({ 2: null, 9: "nine", 30: "line 30\nmore" }),
    "image.bin": "\0new",
    "new.txt": "new\n",
    "swap/inner": "in a folder\n",
  });
  await acceptAll(repo, id);
  const accepted = await repo.muster("diff", id);

  worktree.git("add", "--all");
  worktree.git("reset", "--quiet", "--hard", "main");
  const dropped = await droppedOf(repo, id);
  assert.deepEqual(
    dropped.map(({ path }) => path),
    ["a.txt", "a.txt", "a.txt", "gone.txt", "image.bin", "new.txt", "old.txt", "run.sh", "swap"],
  );
  await repo.muster("task", "complete", id);
  assert.equal((await repo.refusal("review", "approve", id)).code, "dropped_changes", "nor does it close");
  await repo.refusal("hunk", "reject", id, dropped[0].id, "ffffffff");
  await repo.refusal("hunk", "reset", id, dropped[0].id);

  await repo.muster("hunk", "reject", id, dropped[1].id);
  await repo.muster("hunk", "reject", id, ...dropped.toSpliced(1, 1).map((change) => change.id));
  assertHas(await repo.muster("diff", id), { tree: accepted.tree, counts: accepted.counts });
  assert.ok(statSync(join(worktree.path, "run.sh")).mode & 0o100);
});

test("nothing is dropped where the target has the change, or a pending hunk has replaced it", async () => {
  const { repo, id, worktree } = await acceptedTask({ 3: "same", 10: null, 15: "within", 25: "first" });
  const upstream = { 3: "same", 10: null, 15: "within", 16: "beside" };
  repo.commit("Upstream", { "a.txt": numbered(upstream), "other.txt": "other\n" });
  resolve(worktree, { "a.txt": numbered({ ...upstream, 25: "second" }) });
  assert.deepEqual(await droppedOf(repo, id), []);

  await decide(repo, id, "accept", "second");
  worktree.write({ "a.txt": numbered(upstream) });
  const [dropped, ...others] = await droppedOf(repo, id);
  assert.deepEqual([dropped.added, others], ["second\n", []], "only the newest version is asked about");
  assertHas(await repo.muster("hunk", "accept", id, dropped.id), { dropped: 0 });
});

test("rejecting what replaced an accepted change doesn't lose that change", async () => {
  const { repo, id, worktree } = await acceptedTask({ 3: "mine" });
  remove(worktree, "a.txt");
  const { files, dropped } = await repo.muster("diff", id);
  assert.deepEqual(dropped, []);
  assertHas(await repo.muster("hunk", "reject", id, files[0].hunks[0].id), { dropped: 1 });
  assert.equal((await repo.refusal("review", "approve", id)).code, "dropped_changes");
  await repo.muster("hunk", "reject", id, (await droppedOf(repo, id))[0].id);
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 3: "mine" }));
});

test("keeping one of two accepted hunks in lines that the target rewrote doesn't hide the other", async () => {
  const { repo, id, worktree } = await acceptedTask({ 3: "first", 5: "second" });
  repo.commit("Upstream", { "a.txt": numbered({ 3: "x", 4: "y", 5: "z" }) });
  resolve(worktree, { "a.txt": numbered({ 3: "first", 4: "y", 5: "z" }), "other.txt": "other\n" });
  await acceptAll(repo, id);
  const [dropped, ...others] = await droppedOf(repo, id);
  assert.deepEqual([dropped.added, others], ["second\n", []]);
  await repo.muster("hunk", "reject", id, dropped.id);
  assert.equal(worktree.read("a.txt"), numbered({ 3: "first", 5: "second" }));
});

test("edits to a file that the target deleted, and lines added where it adds some, can be put back", async () => {
  const repo = await newProject({ "a.txt": numbered(), "list.txt": "one\n" });
  const work = { "a.txt": numbered({ 3: "three", 20: "twenty" }), "list.txt": "one\nmine\n" };
  const { id, worktree } = await completedTask(repo, work);
  await acceptAll(repo, id);
  remove(repo, "a.txt");
  repo.commit("Upstream", { "list.txt": "one\ntheirs\n" });
  resolve(worktree, {});
  const dropped = await droppedOf(repo, id);
  assert.deepEqual(
    dropped.map(({ overwritesTarget }) => overwritesTarget),
    [true, true, false],
  );
  assertHas(await repo.muster("hunk", "reject", id, ...dropped.map((change) => change.id)), { dropped: 0 });
  assert.deepEqual(
    [worktree.read("a.txt"), worktree.read("list.txt")],
    [work["a.txt"], "one\ntheirs\nmine\n"],
  );
});

test("the accepted lines of a partly rejected hunk are missed too", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 3: "good\nbad" }) });
  await decide(repo, id, "reject", "bad", "--lines", "4");
  worktree.write({ "a.txt": numbered() });
  await repo.muster("hunk", "reject", id, (await droppedOf(repo, id))[0].id);
  assert.equal(worktree.read("a.txt"), numbered({ 3: "good" }));
});

test("merging accepted hunks lands a hunk's accepted lines, and its other lines stay rejected", async () => {
  const repo = await newProject();
  const work = { "a.txt": numbered({ 3: "good\nbad", 20: "pending" }), "new.txt": "fine\nwrong\n" };
  const { id } = await completedTask(repo, work);
  await decide(repo, id, "reject", "bad", "--lines", "4", "-m", "Not this");
  await decide(repo, id, "reject", "wrong", "--lines", "2");
  repo.commit("Upstream", { "a.txt": numbered({ 12: "upstream" }) });
  await repo.muster("merge", id, "--accepted");
  assert.deepEqual(
    [repo.read("a.txt"), repo.read("new.txt")],
    [numbered({ 3: "good", 12: "upstream" }), "fine\n"],
  );
  assert.deepEqual(await decisions(repo, id), { bad: "rejected", pending: "pending", wrong: "rejected" });
  assertHas((await repo.hunks(id))[0], { reason: "Not this" });
  assert.deepEqual(await droppedOf(repo, id), []);
});

test("what has been merged is not dropped when the target changes it again", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": numbered({ 3: "early", 20: "late" }) });
  await decide(repo, id, "accept", "early");
  await repo.muster("merge", id, "--accepted");
  repo.commit("Later", { "a.txt": numbered({ 3: "changed again" }) });
  await repo.muster("task", "update", id);
  assert.deepEqual(await droppedOf(repo, id), []);
});
