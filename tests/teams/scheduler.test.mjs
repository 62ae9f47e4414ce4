// What starts when, and who hears of work that has stopped.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, land } from "../support/tasks.mjs";
import { rule, teamWorld } from "../support/team.mjs";
import { until } from "../support/until.mjs";

const { newTeam } = teamWorld();

test("a dependent task waits until every blocker has merged, and begins with their work", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} });
  await team.assign("ann");
  await team.assign("bob");
  await team.assign("ann", { blockedBy: [1, 2] });
  await Promise.all([team.work("ann", { "one.txt": "1\n" }), team.work("bob", { "two.txt": "2\n" })]);
  await Promise.all([team.atRest(1), team.atRest(2)]);
  await land(team.repo, 1);
  await team.repo.muster("review", "approve", 2);
  assertHas(await team.atRest(3), { status: "pending", waitingFor: [2], worktree: null });

  await team.repo.muster("merge", 2);
  const { id, worktree } = await team.turn("ann", "owner");
  assert.deepEqual([id, worktree.read("one.txt"), worktree.read("two.txt")], [3, "1\n", "2\n"]);
});

test("a lead's message outlasts a rate limit, and a spent budget", async (t) => {
  const team = await newTeam(t, { lead: {} }, { toml: "budget.day_turns = 1\n" });
  await team.send({ to: "lead", text: "First" });
  (await team.turn("lead", "desk")).fail("429 Too Many Requests. Try again in 50ms.");
  const again = await team.turn("lead", "desk");
  assert.match(again.prompt, /First/);
  again.end();
  await team.desk("lead");

  await team.send({ to: "lead", text: "Second" });
  assert.equal((await team.desk("lead", "failed")).run.problem.code, "budget_spent");
  assert.equal(team.launches.lead, 2);
  team.repo.write({ "muster.toml": "" });
  await team.api("POST", "/members/lead/actions", { action: "start" });
  assert.match((await team.turn("lead", "desk")).prompt, /Second/);
});

test("a cycle of blockers is refused, however it is closed", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  const { lead } = await team.ask();
  for (const blockedBy of [[], [1], [2], [], []]) await lead.call("task_create", { subject: "A", blockedBy });
  for (const [taskId, relationship, targetId] of [
    [1, "blocked-by", 3],
    [3, "blocks", 1],
    [2, "blocked-by", 2],
  ]) {
    assert.match(await lead.refusal("task_link", { taskId, relationship, targetId }), /wait|itself/);
  }
  const link = (taskId, targetId) => lead.call("task_link", { taskId, targetId, relationship: "blocked-by" });
  const race = await Promise.allSettled([link(4, 5), link(5, 4)]);
  assert.deepEqual(race.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
  assert.deepEqual((await team.task(1)).blockedBy, []);
});

for (const [limit, toml] of [
  [4, undefined],
  [2, "[limits]\nagents_at_once = 2\n"],
]) {
  test(`no more than ${limit} agents run ${toml ? "when that is the limit" : "by default"}`, async (t) => {
    const team = await newTeam(t, { ann: { maxTasks: 9 } }, { toml });
    for (let count = 0; count <= limit; count++) await team.assign("ann");
    const turns = [];
    while (turns.length < limit) turns.push(await team.turn("ann", "owner"));
    await turns[0].handIn({ "b.txt": "b\n" });
    assertHas(await team.task(limit + 1), { status: "pending", worktree: null });
    assert.deepEqual(team.launches, { ann: limit });
    turns[0].end();
    assert.equal((await team.turn("ann", "owner")).id, limit + 1);
  });
}

test("a member has one task at a time, until its limit is raised", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} });
  for (const owner of ["ann", "ann", "bob"]) await team.assign(owner);
  assert.deepEqual([(await team.turn("ann", "owner")).id, (await team.turn("bob", "owner")).id], [1, 3]);
  assertHas(await team.task(2), { status: "pending", startsItself: true });
  await team.api("PATCH", "/members/ann", { maxTasks: 2 });
  assert.equal((await team.turn("ann", "owner")).id, 2);
});

test("an idle team runs no process, and news that needs nothing wakes nobody", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {}, critic: { role: "reviewer" } });
  assertHas(await team.completed("ann"), { column: "completed", attention: "review" });
  const [run] = team.puppets.ann.runs;
  await run.ended;
  await land(team.repo, 1);
  assert.equal((await team.member("lead")).run.state, "idle");
  assert.deepEqual(team.launches, { lead: 0, ann: 1, critic: 0 });

  await team.send({ text: "What is new?" });
  const lead = await team.turn("lead", "desk");
  assert.match(lead.prompt, /#1 \(A task\) is completed.*What is new\?/s);
  lead.end();
  await lead.run.ended;
});

test("an owner that stops short is nudged once, and then the lead and the person are told", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {}, bob: {} });
  await team.assign("ann");
  const first = await team.turn("ann", "owner");
  first.worktree.write({ "half.txt": "half\n" });
  first.end();
  const nudged = await team.turn("ann", "owner");
  assert.match(nudged.prompt, /ended without `task_complete`/);
  assert.deepEqual((await team.needsYou()).tasks, []);
  nudged.end();

  const told = await team.turn("lead", "desk");
  assert.match(told.prompt, /#1 .* has stalled: @ann/);
  await team.leaveToThePerson(told, [1], "agent");

  await team.send({ text: "Give it to bob." });
  const lead = await team.turn("lead", "desk");
  await lead.call("task_set_owner", { taskId: 1, owner: "bob" });
  await lead.call("task_start", { taskId: 1 });
  assert.equal((await team.turn("bob", "owner")).worktree.read("half.txt"), "half\n");
  assert.equal(team.launches.ann, 2);
});

test("a lead that restarts a failing task for ever is no longer woken", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  const goal = await team.plan([{ owner: "ann" }]);
  for (let wakes = 0; wakes < 6; wakes++) {
    (await team.turn("ann", "owner")).fail("Out of cheese");
    const lead = await team.turn("lead", "desk");
    assert.match(lead.prompt, /#1 .* has failed: .*Out of cheese/);
    await lead.call("task_start", { taskId: 1 });
    lead.end();
  }
  await team.desk("lead");
  (await team.turn("ann", "owner")).fail("Out of cheese");
  await team.goalAtRest(goal);
  assertHas(await team.task(1), { attention: "agent" });
  assert.deepEqual(team.launches, { lead: 7, ann: 7 });
});

test("an owner that waits for the person's permission leaves room for another", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} }, { toml: "[limits]\nagents_at_once = 1\n" });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await team.assign("bob");
  ann.askToUse("make deploy");
  await until("the request", async () => (await team.task(1)).attention === "permission");
  assert.equal((await team.turn("bob", "owner")).id, 2);
});

test("a fix waits for its owner's other task, and goes before the next new one", async (t) => {
  const team = await newTeam(t, { ann: {} });
  await team.completed("ann");
  await team.assign("ann");
  await team.assign("ann");
  const second = await team.turn("ann", "owner");
  await team.repo.muster("review", "request-changes", 1, "-m", "Not yet.");
  await second.handIn({ "c.txt": "c\n" });
  assertHas((await team.task(1)).run, { state: "queued" });
  second.end();
  assert.equal((await team.turn("ann", "owner")).id, 1);
  assertHas(await team.task(3), { status: "pending" });
});

test("a goal whose tasks conflict is merged without the person, and no reviewer reads the conflict", async (t) => {
  const toml = "[review]\nauto_request = true\nauto_merge = true\n";
  const team = await newTeam(t, { lead: {}, ann: {}, bob: {} }, { toml });
  await team.plan([{ owner: "ann" }, { owner: "bob" }]);
  const bob = await team.turn("bob", "owner");
  await team.work("ann", { "a.txt": "ann's\n" });
  await rule(await team.turn("lead", "reviewer"), "approve");
  await team.atRest(1);
  await bob.handIn({ "a.txt": "bob's\n" });
  bob.end();
  assert.match((await team.work("bob", { "a.txt": "both\n" })).prompt, /These files conflict/);
  const review = await team.turn("lead", "reviewer");
  assert.match(review.prompt, /\n\+both\n/);
  await rule(review, "approve");
  assert.ok((await team.atRest(2)).mergedCommit);
  assert.equal(team.repo.read("a.txt"), "both\n");
});
