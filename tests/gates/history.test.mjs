// The commits that land: their messages, their authors, and what becomes of them when a colleague pushes first.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, gatedWorld, happenings, script } from "../support/gates.mjs";
import { assertHas, decide, land, numbered } from "../support/tasks.mjs";

const { world, newProject, configured } = gatedWorld();
const last = (repo, format) => repo.git("log", "-1", `--format=${format}`).trim();
const since = (repo, start, format) =>
  repo.git("log", "--reverse", "--topo-order", `--format=${format}`, `${start}..main`);

/** A task from a branch with a commit by Ann and one by Bo. */
async function contributed(repo, first = { "b.txt": "by ann\n" }, second = { "c.txt": "by bo\n" }) {
  repo.git("switch", "--quiet", "--create", "theirs");
  for (const [name, message, files] of [
    ["Ann", "Add b\n\nBecause of #1.", first],
    ["Bo", "Add c", second],
  ]) {
    repo.commit(message, files);
    repo.git("commit", "--quiet", "--amend", "--no-edit", `--author=${name} <${name}@example.com>`);
  }
  repo.git("switch", "--quiet", "main");
  return (await repo.muster("task", "add", "Review it", "--from", "theirs")).id;
}

test("a merged commit says what the task was, closes its issue, and names no task as one", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "Earlier");
  const { id, worktree } = await approvedTask(repo, { "b.txt": "b\n" }, "Retry uploads");
  await repo.muster("task", "edit", id, "--description", "Follows #1. Fixes #2819");
  const message = "Retry uploads\n\nFollows task 1. Fixes #2819\n\nMuster-Task: 2";
  assert.equal((await repo.muster("merge", id, "--preview")).message, message);
  assert.ok(worktree.exists("b.txt"));
  await repo.muster("merge", id);
  assert.deepEqual([last(repo, "%B"), last(repo, "%(trailers:key=Muster-Task,valueonly)")], [message, "2"]);
});

test("--edit starts from the default message, and a failed editor merges nothing", async () => {
  const repo = await newProject();
  const { id } = await approvedTask(repo, { "b.txt": "b\n" }, "Add b");
  repo.git("config", "core.editor", "false");
  assert.equal((await repo.refusal("merge", id, "--edit")).code, "editor_failed");
  script(world, "an editor", 'edited=$(sed "s/Add/feat: add/" "$1") && echo "$edited" > "$1"');
  repo.git("config", "core.editor", `'${world.path}/an editor'`);
  await repo.muster("merge", id, "--edit");
  assert.equal(last(repo, "%B"), "feat: add b\n\nMuster-Task: 1");
});

test("a squash of someone's branch keeps their name, credits the others and has their messages", async () => {
  const repo = await newProject();
  await land(repo, await contributed(repo));
  assert.equal(last(repo, "%an, %cn"), "Ann, Test User");
  assert.equal(
    last(repo, "%B"),
    "Review it\n\n* Add b\n\nBecause of #1.\n\n* Add c\n\nMuster-Task: 1\nCo-authored-by: Bo <Bo@example.com>",
  );
});

test("rebase keeps the commits across an update, adds the person's edit, and a revert takes all back", async () => {
  const repo = await configured("merge.method = 'rebase'");
  const id = await contributed(repo);
  repo.commit("Meanwhile", { "d.txt": "d\n" });
  const { worktree } = await repo.muster("task", "update", id);
  const start = repo.commit("And more", { "e.txt": "e\n" });
  world.at(worktree).write({ "c.txt": "mended\n" });
  await repo.muster("diff", id);
  assert.deepEqual((await repo.muster("merge", id, "--preview")).keptCommits, ["Add b", "Add c"]);
  const { landed } = await land(repo, id);
  assert.equal(since(repo, start, "%an: %s"), "Ann: Add b\nBo: Add c\nTest User: Review it");
  assert.equal(landed.join("\n"), since(repo, start, "%H"));

  await land(repo, (await repo.muster("task", "revert", id)).id);
  assert.equal(repo.git("diff", start, "main"), "");
});

test("rebase squashes commits that hold a rejected hunk, or a key or a bulk that no review saw", async () => {
  const dumps = (content) => Object.fromEntries([..."123456789"].map((name) => [`dump-${name}`, content]));
  const key = `ghp_${"a1B2".repeat(9)}`;
  for (const [reason, first, second, rejected] of [
    [/rejected/, undefined, undefined, "by bo"],
    [/a secret/, { "b.js": `const token = "${key}";\n` }, { "b.js": "const token = read();\n" }],
    [/a bulk/, dumps(Buffer.alloc(30 << 20)), { ...dumps(null), "b.txt": "b\n" }],
  ]) {
    const repo = await configured("merge.method = 'rebase'");
    const [start, id] = [last(repo, "%H"), await contributed(repo, first, second)];
    if (rejected) await decide(repo, id, "reject", rejected);
    await repo.muster("diff", id);
    await land(repo, id);
    assert.equal(since(repo, start, "%an: %s"), "Ann: Review it");
    assert.ok(!repo.git("log", "--patch", "main").includes(rejected ?? key));
    assert.ok((await happenings(repo, id, "notice")).some(({ message }) => reason.test(message)));
  }
});

/** Gives the project a remote. Returns a function with which a colleague pushes there. */
function publish(repo) {
  const [origin, colleague] = ["origin", "colleague"].map((name) => world.at(`${repo.path}-${name}`));
  world.git("clone", "--quiet", "--bare", repo.path, origin.path);
  world.git("clone", "--quiet", origin.path, colleague.path);
  repo.git("remote", "add", "--fetch", "origin", origin.path);
  return (files) => [colleague.commit("Theirs", files), colleague.git("push", "--quiet")][0];
}

async function merged(repo, files, title, ...flags) {
  return repo.muster("merge", (await approvedTask(repo, files, title)).id, ...flags);
}

test("a replay puts unpushed merges on the upstream, and their cards and open tasks go on", async () => {
  const repo = await configured("checks.unit = 'true'");
  const push = publish(repo);
  await merged(repo, { "b.txt": "b\n" }, "First");
  repo.commit("By hand", { "c.txt": "c\n" });
  await merged(repo, { "d.txt": "d\n" }, "Second", "--method", "merge");
  await merged(repo, { "same.txt": "same\n" }, "Done twice");
  const open = await approvedTask(repo, { "e.txt": "e\n" }, "Open");
  const theirs = push({ "theirs.txt": "theirs\n", "same.txt": "same\n" });
  repo.write({ "a.txt": "unsaved\n" });

  assert.match((await repo.refusal("remote", "sync")).hint, /--replay/);
  assertHas(await repo.muster("remote", "status"), { behind: 1, replayable: [1, 2, 3] });
  assertHas(await repo.muster("remote", "sync", "--replay"), { behind: 0, replayable: [] });
  assert.equal(since(repo, theirs, "%s"), 'First\nBy hand\nSecond\nMerge "Second"');
  assert.deepEqual([repo.git("status", "--porcelain").trim(), repo.exists("theirs.txt")], ["M a.txt", true]);
  const cards = await Promise.all([1, 2, 3].map((id) => repo.muster("task", "show", id)));
  const [first, second] = ["main~2", "main"].map((name) => repo.git("rev-parse", name));
  assert.deepEqual(
    cards.map(({ mergedCommit, landed }) => [mergedCommit, landed]),
    [
      [first, [first]],
      [second, [second]],
      [second, []],
    ],
  );

  await repo.muster("merge", open.id);
  assert.equal(repo.git("diff", "--name-only", second, "main"), "e.txt");
  assertHas(await repo.muster("remote", "push"), { ahead: 0, behind: 0 });
});

test("a replay that fails its checks or conflicts moves nothing, and cards follow a rebase by hand", async () => {
  const repo = await configured("checks.unit = '! test -e b.txt -a -e theirs.txt'");
  const push = publish(repo);
  const { id, mergedCommit } = await merged(repo, { "b.txt": "b\n", "a.txt": numbered({ 2: "mine" }) });
  push({ "theirs.txt": "" });
  assert.equal((await repo.refusal("remote", "sync", "--replay")).code, "checks_failed");
  push({ "a.txt": numbered({ 2: "theirs" }) });
  assert.match((await repo.refusal("remote", "sync", "--replay")).message, /#1 conflicts .* in a\.txt/);
  assert.equal(last(repo, "%H"), mergedCommit);

  repo.git("rebase", "--quiet", "--strategy-option=theirs", "origin/main");
  await repo.muster("remote", "sync");
  assert.equal((await repo.muster("task", "show", id)).mergedCommit, last(repo, "%H"));
});
