// A goal's way from the person to the lead, through its tasks, and back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, land } from "../support/tasks.mjs";
import { teamWorld } from "../support/team.mjs";

const { newTeam } = teamWorld();
const PAIR = { lead: {}, ann: {} };

test("a plan starts nothing until the person says so, and its end is reported", async (t) => {
  const team = await newTeam(t, { ...PAIR, critic: { role: "reviewer", rubric: "Only IPC safety" } });
  const { goal, lead } = await team.ask("Add retries", { planOnly: true });
  assert.match(lead.prompt, /ann: developer.*critic: reviewer.*Only IPC safety.*Add retries/s);
  await lead.call("task_create", { subject: "Retry", owner: "ann", startImmediately: true });
  assert.match(await lead.refusal("task_start", { taskId: 1 }), /person/);
  await lead.call("message_send", { to: "user", text: "One task, #1, for @ann." });
  lead.end();
  assertHas(await team.goalAtRest(goal), {
    state: "proposed",
    tasks: [1],
    report: "One task, #1, for @ann.",
  });
  assert.equal((await team.needsYou()).goals.length, 1);
  assertHas(await team.task(1), { status: "pending", worktree: null });

  await team.api("POST", `/goals/${goal.id}/actions`, { action: "start" });
  await team.work("ann", { "b.txt": "b\n" });
  const told = await team.turn("lead", "desk");
  assert.match(told.prompt, /#1 \(Retry\) is completed/);
  told.end();
  assertHas(await team.goalAtRest(goal), { state: "started" });

  await land(team.repo, 1);
  const last = await team.turn("lead", "desk");
  last.say("Retries are merged.");
  last.end();
  assertHas(await team.goalAtRest(goal), { state: "done", report: "Retries are merged." });
  assert.deepEqual(await team.needsYou(), { tasks: [], questions: [], goals: [], desks: [] });
  assert.deepEqual(team.launches, { lead: 3, ann: 1, critic: 0 });
});

test("the lead reads the target as it is now, and what it writes reaches nobody", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal, lead } = await team.ask();
  assert.notEqual(lead.worktree.path, team.repo.path);
  assert.match(await lead.askFor({ title: "Edit", kind: "edit", locations: [{ path: "a.txt" }] }), /^reject/);
  await lead.shell("echo scribbled | tee a.txt stray.txt");
  lead.end();
  assertHas(await team.goalAtRest(goal), { activity: "noTasks", tasks: [] });
  assert.equal(team.repo.git("status", "--porcelain"), "");

  team.repo.commit("Add a file", { "new.txt": "new\n" });
  const { worktree } = (await team.ask()).lead;
  assert.deepEqual(
    [worktree.read("a.txt"), worktree.read("new.txt"), worktree.exists("stray.txt")],
    [team.repo.read("a.txt"), "new\n", false],
  );
});

test("a lead that asks first keeps the goal, and plans it with the answer", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {}, bob: {} });
  const { goal, lead } = await team.ask("Add retries");
  lead.say("How many?");
  lead.end();
  assertHas(await team.goalAtRest(goal), { state: "planning" });
  const [question] = (await team.needsYou()).questions;
  assertHas(question, { from: "lead", text: "How many?", goal: goal.id });

  await team.send({ text: "Three.", replyTo: question.id });
  const again = await team.turn("lead", "desk");
  assert.match(again.prompt, /Add retries.*Three\./s);
  for (const subject of ["Client", "Server"]) await again.call("task_create", { subject });
  again.end();
  const turns = [await team.turn("ann", "owner"), await team.turn("bob", "owner")];
  assert.deepEqual(turns.map(({ id }) => id).sort(), [1, 2], "tasks without an owner are shared out");
  assert.deepEqual((await team.needsYou()).questions, []);
});

test("a lead with no memory is given its own question along with the answer", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal, lead } = await team.ask("Add retries");
  await lead.call("message_send", { to: "user", text: "In the client (A), or in the proxy (B)?" });
  lead.end();
  await team.goalAtRest(goal);
  await team.send({ text: "B" });
  assert.match((await team.turn("lead", "desk")).prompt, /in the proxy \(B\)/);
});

test("two goals at once each get their own tasks", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal: first, lead } = await team.ask("First goal", { planOnly: true });
  const second = await team.api("POST", "/goals", { text: "Second goal", planOnly: true });
  await lead.call("task_create", { subject: "Of the first", idempotencyKey: "step-1" });
  lead.end();
  const next = await team.turn("lead", "desk");
  assert.match(next.prompt, /Second goal/);
  await next.call("task_create", { subject: "Of the second", idempotencyKey: "step-1" });
  next.end();
  assertHas(await team.goalAtRest(first), { state: "proposed", tasks: [1] });
  assertHas(await team.goalAtRest(second), { state: "proposed", tasks: [2] });
});

test("a stopped goal runs nothing, and goes on with its files when it is started again", async (t) => {
  const team = await newTeam(t, PAIR);
  const goal = await team.plan([{ owner: "ann" }, { owner: "ann" }]);
  const first = await team.turn("ann", "owner");
  first.worktree.write({ "half.txt": "half\n" });
  await team.api("POST", `/goals/${goal.id}/actions`, { action: "stop" });
  await first.run.ended;
  assertHas(await team.goalAtRest(goal), { state: "stopped" });
  assertHas(await team.task(2), { status: "pending", startsItself: false });
  assert.deepEqual(team.launches, { lead: 1, ann: 1 });

  await team.api("POST", `/goals/${goal.id}/actions`, { action: "start" });
  const resumed = await team.work("ann", {});
  assert.deepEqual([resumed.id, resumed.worktree.read("half.txt")], [1, "half\n"]);
  assert.equal((await team.turn("ann", "owner")).id, 2);
});

test("a lead that fails is shown to the person, and loses no goal", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal, lead } = await team.ask("Add retries");
  lead.fail("The model is on fire");
  assertHas(await team.goalAtRest(goal), { state: "planning" });
  assert.match((await team.needsYou()).desks[0].run.problem.message, /on fire/);
  await team.api("POST", "/members/lead/actions", { action: "start" });
  assert.match((await team.turn("lead", "desk")).prompt, /Add retries.*Plan it/s);
});

test("the same key makes one task, even when the calls race", async (t) => {
  const team = await newTeam(t, PAIR);
  const { lead } = await team.ask();
  const create = (idempotencyKey) => lead.call("task_create", { subject: "Retry", idempotencyKey });
  const twins = await Promise.all(["retry", "retry", "retry", "retry"].map(create));
  assert.deepEqual(new Set(twins.map(({ id }) => id)), new Set([1]));
  assertHas(await create("another"), { id: 2 });
  assert.equal((await team.repo.muster("task", "list")).tasks.length, 2);
});

test("a goal needs words and a lead, and can't be started without a plan", async (t) => {
  const leaderless = await newTeam(t, { ann: {} });
  await assert.rejects(leaderless.api("POST", "/goals", { text: "A goal" }), / 4\d\d .*lead/);
  assert.deepEqual(await leaderless.api("GET", "/goals"), { goals: [] });

  const team = await newTeam(t, PAIR);
  await assert.rejects(team.api("POST", "/goals", { text: " \n" }), /invalid_input/);
  const { goal } = await team.ask();
  await assert.rejects(team.api("POST", `/goals/${goal.id}/actions`, { action: "start" }), /no plan/);
  await assert.rejects(leaderless.api("GET", `/goals/${goal.id}`), / 404 /);
});

test("a plan that the person has the lead change still waits, and only what is left starts", async (t) => {
  const team = await newTeam(t, PAIR);
  const goal = await team.plan([{ owner: "ann" }], { planOnly: true });
  await team.goalAtRest(goal);
  await team.send({ text: "Do it in the proxy instead." });
  const lead = await team.turn("lead", "desk");
  await lead.call("task_set_status", { taskId: 1, status: "deleted" });
  await lead.call("task_create", { subject: "In the proxy", owner: "ann", startImmediately: true });
  lead.end();
  assertHas(await team.goalAtRest(goal), { state: "proposed", tasks: [2] });
  assert.equal(team.launches.ann, 0);
  await team.api("POST", `/goals/${goal.id}/actions`, { action: "start" });
  assert.equal((await team.turn("ann", "owner")).id, 2);
});

test("work that an owner notices joins no goal, and waits for the person", async (t) => {
  const team = await newTeam(t, { ...PAIR, bob: {} });
  await team.plan([{ owner: "ann" }]);
  const ann = await team.turn("ann", "owner");
  await ann.call("task_create", { subject: "Rewrite it all", owner: "bob", startImmediately: true });
  assertHas(await team.atRest(2), { goal: null, status: "pending", startsItself: false });
});

test("each goal keeps the lead's own words, and an old question doesn't draw a message to its goal", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal: first, lead } = await team.ask("First goal", { planOnly: true });
  const second = await team.api("POST", "/goals", { text: "Second goal", planOnly: true });
  await lead.call("task_create", { subject: "Of the first" });
  await lead.call("message_send", { to: "user", text: "One task. Is that right?" });
  lead.end();
  const next = await team.turn("lead", "desk");
  await next.call("task_create", { subject: "Of the second" });
  next.say("Another task.");
  next.end();
  assertHas(await team.goalAtRest(second), { plan: "Another task." });

  await team.steer(first, "stop");
  assertHas(await team.send({ text: "Add a test." }), { goal: second.id });
});

test("a plan starts although one of its tasks fails at once", async (t) => {
  const team = await newTeam(t, PAIR);
  await team.world.muster("agent", "add", "absent", "--", "/nowhere/agent");
  await team.api("POST", "/members", { name: "bob", agent: "absent" });
  const goal = await team.plan([{ owner: "bob" }, ...Array(8).fill({ owner: "ann" })], { planOnly: true });
  await team.goalAtRest(goal);
  assertHas(await team.steer(goal, "start"), { state: "started" });
});
