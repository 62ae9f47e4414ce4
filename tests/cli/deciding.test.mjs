// Deciding many hunks at once, or part of one.

import assert from "node:assert/strict";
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

test("--file takes one file's hunks, and --rest only the undecided", async () => {
  const repo = await newProject({ "a.txt": numbered(), "src/a.txt": numbered() });
  const files = { "a.txt": numbered({ 3: "a", 9: "b" }), "src/a.txt": numbered({ 3: "c", 9: "d" }) };
  const { id } = await completedTask(repo, files);
  await repo.muster("diff", id);
  assertHas(await repo.muster("hunk", "reject", id, "--file", "src/a.txt"), { rejected: 2, pending: 2 });
  await repo.muster("hunk", "accept", id, "--rest");
  assert.deepEqual(await decisions(repo, id), { a: "accepted", b: "accepted", c: "rejected", d: "rejected" });
});

test("a path that begins with a dot is from the current folder", async () => {
  const repo = await newProject({ "a.txt": "a\n", "src/a.txt": "a\n" });
  const { id, worktree } = await completedTask(repo, { "a.txt": "outer\n", "src/a.txt": "inner\n" });
  await repo.muster("diff", id);
  await repo.at("src").muster("hunk", "accept", id, "--file", "./a.txt");
  await worktree.at("src").muster("hunk", "reject", id, "--file", "../a.txt");
  assert.deepEqual(await decisions(repo, id), { inner: "accepted", outer: "rejected" });
  assert.equal((await repo.run("comment", id, "Hm", "--file", "../a.txt")).status, 2);
});

test("a group never takes in a hunk that was not shown", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 3: "seen" }) });
  assert.equal((await repo.refusal("hunk", "accept", id, "--rest")).code, "unread");
  await repo.muster("diff", id);
  worktree.write({ "a.txt": numbered({ 3: "seen", 9: "unseen", 20: "  line 20" }) });
  assert.match((await repo.run("hunk", "accept", id, "--rest")).stdout, /2 pending\n.*a\.txt:9.*a\.txt:20/s);
  await repo.muster("hunk", "accept", id, "--file", "a.txt");
  for (const group of ["--rest", "--whitespace"]) {
    assert.equal((await repo.refusal("hunk", "accept", id, group)).code, "unread");
  }
  assert.deepEqual(await decisions(repo, id), { seen: "accepted", unseen: "pending", "line 20": "pending" });
});

test("--whitespace takes indentation and blank lines, but no hunk that also changes a word", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, {
    "a.txt": numbered({ 3: "\tline 3 ", 9: "line 9\n", 20: "  line XX" }),
  });
  await repo.muster("diff", id);
  assertHas(await repo.muster("hunk", "reject", id, "--whitespace"), { rejected: 2, pending: 1 });
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 20: "  line XX" }));
});

for (const [name, flags, merged] of [
  ["rejects added lines", "reject --lines 4", "one\nthree"],
  ["accepts only the lines named", "accept --lines 3,5 --removed-lines 3", "one\nthree"],
  ["keeps a removed line whose removal is rejected", "reject --removed-lines 3", "line 3\none\ntwo\nthree"],
]) {
  test(`a selection within a hunk ${name}`, async () => {
    const repo = await newProject();
    const { id } = await completedTask(repo, { "a.txt": numbered({ 3: "one\ntwo\nthree" }) });
    const [verb, ...selection] = flags.split(" ");
    await decide(repo, id, verb, "one", ...selection);
    await land(repo, id);
    assert.equal(repo.read("a.txt"), numbered({ 3: merged }));
  });
}

test("lines are counted as in the diff that was read, and a reason stays until it is replaced", async () => {
  const repo = await newProject();
  const edited = numbered({ 9: "one\ntwo\nthree" });
  const { id, worktree } = await completedTask(repo, { "a.txt": edited });
  const [hunk] = await repo.hunks(id);
  worktree.write({ "a.txt": `top\ntop\n${edited}` });
  const afterRejecting = async (...flags) => {
    await repo.muster("hunk", "reject", id, hunk.id, ...flags);
    return (await repo.hunks(id))[1];
  };

  const rejectedLines = { removed: [], added: [13] };
  assertHas(await afterRejecting("--lines", 11, "-m", "Not three"), { rejectedLines, reason: "Not three" });
  assertHas(await afterRejecting(), { rejectedLines: null, reason: "Not three" });
  assertHas(await afterRejecting("-m", ""), { reason: null });
});

test("lines of a new file can be rejected, and what is left of it stays accepted", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": "keep\ndebug\ndebug\nthis\n" });
  await decide(repo, id, "reject", "keep", "--lines", "2-3");
  await repo.muster("review", "request-changes", id);
  assert.equal(worktree.read("b.txt"), "keep\nthis\n");
  assert.deepEqual(await decisions(repo, id), { "keep\nthis": "accepted" });
});

test("identical hunks in one file are decided apart", async () => {
  const repo = await newProject();
  const twins = { 3: "line 3\ntwin", 20: "line 20\ntwin" };
  const { id } = await completedTask(repo, { "a.txt": numbered(twins) });
  const [first] = await repo.hunks(id);
  await repo.muster("hunk", "reject", id, first.id.slice(0, 6));
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 20: twins[20] }));
});

test("a hunk's id stops working once the hunk is edited", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 3: "seen" }) });
  const [seen] = await repo.hunks(id);
  worktree.write({ "a.txt": numbered({ 3: "swapped" }) });
  await repo.run("hunk", "accept", id, seen.id);
  assert.deepEqual(await decisions(repo, id), { swapped: "pending" });
  assert.equal((await repo.refusal("hunk", "accept", id, seen.id)).code, "unknown_hunk");
});

test("a diff's summary, or a part of it, doesn't let --rest accept what was not shown", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "src/b.txt": "one\ntwo\n", "src-old/c.txt": "three\n" });
  assert.match((await repo.run("diff", id, "--stat")).stdout, /^\+2 +-0 +0\/1 +src\/b\.txt$/m);
  assert.deepEqual(await decisions(repo, id, "src"), { "one\ntwo": "pending" });
  await repo.muster("hunk", "accept", id, "--rest");
  assert.deepEqual(await decisions(repo, id), { "one\ntwo": "accepted", three: "pending" });
});

test("a decision takes no revision, and the verdict still finds the edit that it passed over", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "a.txt": numbered({ 3: "seen", 20: "other" }) });
  const [seen] = await repo.hunks(id);
  const revisions = await repo.muster("revision", "list", id);
  worktree.write({ "a.txt": numbered({ 3: "seen", 20: "swapped" }) });
  assertHas(await repo.muster("hunk", "accept", id, seen.id), { accepted: 1, pending: 1 });
  assert.deepEqual(await repo.muster("revision", "list", id), revisions);
  assert.equal((await repo.refusal("review", "approve", id)).code, "stale_revision");
  assert.deepEqual(await decisions(repo, id), { seen: "accepted", swapped: "pending" });
});

test("a rejected hunk leaves the branch though it was committed after the diff was read", async () => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const branch = worktree.git("branch", "--show-current");
  worktree.write({ "a.txt": numbered({ 3: "unwanted", 20: "wanted" }) });
  const [unwanted] = await repo.hunks(id);
  worktree.commit("Work");
  await repo.muster("hunk", "reject", id, unwanted.id);
  assert.equal(`${repo.git("show", `${branch}:a.txt`)}\n`, numbered({ 20: "wanted" }));
});
