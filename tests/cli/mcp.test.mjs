// The board's tools, through `muster mcp`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { musterMcp } from "../support/mcp-client.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, decide, decisions, numbered, sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject } = sharedWorld();
await world.muster("agent", "add", "idle", "--", "cat");

const REVIEW_TOOLS = ["review_approve", "review_decide", "review_request_changes", "review_start"];

/** Adds a member whose agent never does anything, and connects as it. */
async function member(t, repo, name, role = "developer") {
  await repo.muster("member", "add", name, "--agent", "idle", "--role", role);
  return musterMcp(t, repo, "--member", name);
}

/** Task 1, in review by `critic`, which has read it. */
async function inReview(t, files, repo) {
  repo ??= await newProject();
  const critic = await member(t, repo, "critic", "reviewer");
  const { worktree } = await completedTask(repo, files);
  await repo.muster("review", "request", 1);
  // Muster shows the critic the diff too, as it starts its agent. That must not come after a test's edit.
  await until("the critic's turn", async () => {
    const { reviewerRuns } = await repo.muster("task", "show", 1);
    return reviewerRuns[0].run.state !== "queued";
  });
  const diff = await critic.call("task_diff", { taskId: 1 });
  return { repo, critic, worktree, hunkIds: diff.files.flatMap(({ hunks }) => hunks.map(({ id }) => id)) };
}

test("a connection lists only the tools that it may use", async (t) => {
  const repo = await newProject();
  const owners = await (await (await (await addPuppet(t, world)).begin(repo)).board()).toolNames();
  for (const name of ["task_get", "task_diff", "task_add_comment", "task_complete", "review_request"]) {
    assert.ok(owners.includes(name), name);
  }
  assert.deepEqual(
    owners.filter((name) => REVIEW_TOOLS.includes(name)),
    [],
  );
  const members = await (await member(t, repo, "critic", "reviewer")).toolNames();
  assert.deepEqual(members, [...owners, ...REVIEW_TOOLS].sort());
  const outsiders = await (await musterMcp(t, repo)).toolNames();
  for (const name of ["task_set_owner", "kanban_add_reviewer", "lead_briefing"]) {
    assert.ok(outsiders.includes(name) && !members.includes(name), name);
  }
  assert.equal((await repo.refusal("mcp", "--member", "user")).code, "unknown_member");
});

test("a task's id may be spelled four ways, and Agent Teams' parameters are accepted", async (t) => {
  const repo = await newProject();
  const board = await musterMcp(t, repo);
  const team = { teamName: "any", claudeDir: "/any" };
  assertHas(await board.call("task_create", { subject: "One", ...team }), { id: 1 });
  const { uuid } = await repo.muster("task", "show", 1);
  for (const taskId of [1, "1", "#1", uuid]) {
    assertHas(await board.call("task_get", { taskId, ...team }), { id: 1, subject: "One" });
  }
  assertHas(await board.call("task_create", { subject: "Two", blockedBy: ["#1"] }), { blockedBy: [1] });
  assert.deepEqual(
    (await board.call("task_list", { status: "pending", limit: 1 })).map(({ id }) => id),
    [1],
  );
  assert.match(await board.refusal("task_get", { taskId: 99 }), /99/);
  assert.match(await board.refusal("task_get", {}), /taskId/);
});

test("a parameter may name the caller, and nobody else", async (t) => {
  const repo = await newProject();
  await repo.muster("task", "add", "A task");
  const [ann, outsider] = [await member(t, repo, "ann"), await musterMcp(t, repo)];
  await repo.muster("member", "add", "bob", "--agent", "idle");
  for (const claim of [
    { from: "user" },
    { from: "bob" },
    { actor: "bob" },
    { from: "ann", createdBy: "user" },
  ]) {
    for (const client of [ann, outsider]) {
      assert.match(
        await client.refusal("task_add_comment", { taskId: 1, text: "Forged", ...claim }),
        /can't act as/,
      );
    }
  }
  await ann.call("task_add_comment", { taskId: 1, text: "Mine", from: "Ann" });
  await outsider.call("task_add_comment", { taskId: 1, text: "From outside" });
  const { comments } = await repo.muster("task", "show", 1);
  assert.deepEqual(
    comments.map(({ text }) => text),
    ["Mine", "From outside"],
  );
  assert.equal(comments[0].author, "ann");
  assert.notEqual(comments[1].author, "user");
});

test("an owner can't review or approve its own task, even as the lead", async (t) => {
  const repo = await newProject();
  const lead = await member(t, repo, "boss", "lead");
  await repo.muster("task", "add", "Its own", "--owner", "boss");
  const { worktree } = await lead.call("task_start", { taskId: 1 });
  repo.at(worktree).write({ "b.txt": "b\n" });
  assert.match(await lead.refusal("task_complete", { taskId: 1 }), /comment/);
  await lead.call("task_add_comment", { taskId: 1, text: "Done" });
  await lead.call("task_complete", { taskId: 1 });
  await lead.refusal("review_request", { taskId: 1, reviewer: "boss" });
  assertHas(await lead.call("review_request", { taskId: 1 }), { reviewers: ["user"] });
  await lead.call("task_diff", { taskId: 1 });
  assert.match(await lead.refusal("review_approve", { taskId: 1 }), /own/);
  assertHas(await repo.muster("task", "show", 1), { column: "review", approvedBy: [] });
});

test("every assigned reviewer must approve, any member can be one, and nobody else can", async (t) => {
  const repo = await newProject();
  const [ann, bob, eve] = [
    await member(t, repo, "ann"),
    await member(t, repo, "bob"),
    await member(t, repo, "eve"),
  ];
  await completedTask(repo, { "b.txt": "b\n" });
  await eve.call("review_request", { taskId: 1, reviewers: ["ann", "bob"] });
  assert.ok((await ann.toolNames()).includes("review_approve"));
  await eve.refusal("review_approve", { taskId: 1 });
  for (const _ of ["once", "twice"])
    assertHas(await ann.call("review_approve", { taskId: 1 }), { reviewState: "review" });
  assertHas(await bob.call("review_approve", { taskId: 1, note: "Fine" }), { reviewState: "approved" });
  const task = await repo.muster("task", "show", 1);
  assertHas(task, { approvedBy: ["ann", "bob"], mergedCommit: null });
  assertHas(task.counts, { unread: 1 });
});

test("an agent can neither approve past a dropped change nor agree to it", async (t) => {
  const { repo, critic, worktree } = await inReview(t, { "a.txt": numbered({ 3: "a", 20: "c" }) });
  await decide(repo, 1, "accept", "a");
  worktree.write({ "a.txt": numbered({ 20: "c" }) });
  const { dropped } = await critic.call("task_diff", { taskId: 1 });
  await critic.refusal("review_decide", { taskId: 1, hunkIds: [dropped[0].id], decision: "accepted" });
  assertHas(await critic.call("review_approve", { taskId: 1 }), { reviewState: "review" });
  assert.match((await repo.muster("task", "show", 1)).waitsForPerson, /a\.txt was dropped/);
});

test("the person's decision wins over an agent's, and only the person's counts as read", async (t) => {
  const { repo, critic, worktree, hunkIds } = await inReview(t, {
    "a.txt": numbered({ 3: "a", 10: "b", 20: "c" }),
  });
  await decide(repo, 1, "accept", "a");
  await decide(repo, 1, "reject", "b");
  const [a, b, c] = hunkIds;
  await critic.call("review_decide", { taskId: 1, hunkIds: [a, c], decision: "rejected", reason: "No" });
  await critic.call("review_decide", { taskId: 1, hunkIds: [b], decision: "accepted" });
  assert.deepEqual(await decisions(repo, 1), { a: "accepted", b: "rejected", c: "rejected" });
  assertHas((await repo.muster("diff", 1)).counts, { unread: 1 });
  assertHas(await critic.call("review_request_changes", { taskId: 1 }), { reviewState: "needsFix" });
  assert.equal(worktree.read("a.txt"), numbered({ 3: "a" }));
});

for (const path of ["src/auth/login.js", "muster.toml", ".github/workflows/ci.yml"]) {
  test(`an agent's approval of ${path} is recorded, and waits for the person`, async (t) => {
    const project = await newProject({ "muster.toml": '[review]\nprotected = ["src/auth/**"]\n' });
    const { repo, critic } = await inReview(t, { [path]: "# changed\n" }, project);
    await critic.call("review_approve", { taskId: 1 });
    const task = await repo.muster("task", "show", 1);
    assertHas(task, { column: "review", approvedBy: ["critic"], attention: "review" });
    assert.ok(task.waitsForPerson.includes(path), task.waitsForPerson);
    await repo.refusal("merge", 1);
    assertHas(await repo.muster("review", "approve", 1), { column: "approved" });
  });
}

test("new work where the person rejected a hunk waits for the person", async (t) => {
  const { repo, critic, worktree } = await inReview(t, { "a.txt": numbered({ 3: "bad" }) });
  await decide(repo, 1, "reject", "bad");
  await repo.muster("review", "request-changes", 1);
  worktree.write({ "a.txt": numbered({ 3: "nearly as bad" }) });
  assertHas(await repo.muster("task", "complete", 1), { reviewers: ["critic"] });
  assertHas(await critic.call("review_approve", { taskId: 1 }), { reviewState: "review" });
});

test("an agent's verdict is refused if only the person has seen the newest work", async (t) => {
  const { repo, critic, worktree } = await inReview(t, { "b.txt": "b\n" });
  worktree.write({ "c.txt": "c\n" });
  await repo.muster("diff", 1);
  assert.match(await critic.refusal("review_approve", { taskId: 1 }), /revision/);
});

test("task_diff gives a large diff in pages, each hunk once", async (t) => {
  const repo = await newProject({ "a.txt": numbered({}, 1200), "src/b.txt": "b\n" });
  const edited = numbered({}, 1200).replace(/^line \d*[05]$/gm, "$& edited");
  await completedTask(repo, { "a.txt": edited, "src/b.txt": "c\n" });
  const board = await musterMcp(t, repo);
  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).nextOffset) {
    pages.push(await board.call("task_diff", { taskId: 1, offset }));
  }
  assert.ok(pages.length > 1 && pages.every((page) => JSON.stringify(page).length < 30_000));
  const ids = pages.flatMap(({ files }) => files.flatMap(({ hunks }) => hunks.map(({ id }) => id)));
  assert.deepEqual(
    ids,
    (await repo.hunks(1)).map(({ id }) => id),
  );
  const { files } = await board.call("task_diff", { taskId: 1, path: "src" });
  assert.deepEqual(
    files.map(({ path }) => path),
    ["src/b.txt"],
  );
});

test("a connection outlives a restart of the engine, but not its member", async (t) => {
  const repo = await newProject();
  const ann = await member(t, repo, "ann");
  await world.muster("stop");
  await ann.call("task_create", { subject: "After the restart" });
  await repo.muster("member", "remove", "ann");
  await assert.rejects(ann.call("task_create", { subject: "After the removal" }));
  assert.equal((await repo.muster("task", "list")).tasks.length, 1);
});
