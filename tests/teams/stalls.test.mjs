// Ordinary events that must not leave a goal standing with nothing in "Needs you", nor show it as done.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, land } from "../support/tasks.mjs";
import { rule, teamWorld } from "../support/team.mjs";
import { until } from "../support/until.mjs";
import { report } from "../support/workflows.mjs";

const { newTeam } = teamWorld();
const PAIR = { lead: {}, ann: {} };
const BUILT_BY_A_WORKFLOW = 'checks.test = "true"\nworkflow.required = ["code-production"]\n';

const goalsInNeed = async (team) => (await team.needsYou()).goals.map(({ activity }) => activity);

test("a goal goes on when the lead's question is dismissed, and needs the person when the lead is stopped", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal, lead } = await team.ask("Add retries");
  const { messageId } = await lead.call("message_send", { to: "user", text: "How many?" });
  lead.end();
  assertHas(await team.goalAtRest(goal), { activity: "asksYou" });

  await team.api("DELETE", `/questions/${messageId}`);
  assert.match((await team.turn("lead", "desk")).prompt, /Add retries.*How many\?.*Decide it yourself/s);
  await team.repo.muster("member", "stop", "lead");
  assert.deepEqual(await goalsInNeed(team), ["leadStopped"]);

  await team.steer(goal, "start");
  const planner = await team.turn("lead", "desk");
  await planner.call("task_create", { subject: "Retry", owner: "ann" });
  planner.end();
  assert.equal((await team.turn("ann", "owner")).id, 1);
});

test("a lead that makes no task leaves its goal open, and a task that it adds later belongs to it", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal, lead } = await team.ask("Add retries");
  lead.end();
  assertHas(await team.goalAtRest(goal), { state: "planning" });
  assert.deepEqual(await goalsInNeed(team), ["noTasks"]);

  await team.steer(goal, "start");
  const asking = await team.turn("lead", "desk");
  asking.say("Which client do you mean? Tell me, and I will plan it.");
  asking.end();
  await team.goalAtRest(goal);
  const [question] = (await team.needsYou()).questions;
  await team.send({ text: "The uploader.", replyTo: question.id });
  const planner = await team.turn("lead", "desk");
  await planner.call("task_create", { subject: "Retry", owner: "ann" });
  planner.end();
  await team.work("ann", { "b.txt": "b\n" });
  (await team.turn("lead", "desk")).end();
  await team.goalAtRest(goal);
  await land(team.repo, 1);
  const reporter = await team.turn("lead", "desk");
  const done = await reporter.call("message_send", { to: "user", text: "It is merged." });
  reporter.end();
  assertHas(await team.goalAtRest(goal), { state: "done", report: "It is merged." });

  await team.send({ text: "Document it too.", replyTo: done.messageId });
  const adder = await team.turn("lead", "desk");
  await adder.call("task_create", { subject: "Document it", owner: "ann" });
  adder.end();
  assert.equal((await team.turn("ann", "owner")).id, 2);
  await team.desk("lead");
  assertHas(await team.api("GET", `/goals/${goal.id}`), { state: "started", tasks: [1, 2] });
});

test("stopping a goal keeps an owner's question, and ends the lead's turn before it starts a reviewer", async (t) => {
  const team = await newTeam(t, { ...PAIR, bob: {}, critic: { role: "reviewer" } });
  const goal = await team.plan([{ owner: "ann" }, { owner: "bob" }]);
  const ann = await team.turn("ann", "owner");
  const { messageId } = await ann.call("message_send", { to: "user", text: "Tabs or spaces?" });
  ann.end();
  await team.atRest(1);
  await team.work("bob", { "b.txt": "b\n" });
  const assigner = await team.turn("lead", "desk");

  await team.steer(goal, "stop");
  await assigner.run.ended;
  await team.send({ text: "How is it going?" });
  const chatting = await team.turn("lead", "desk");
  assert.match(await chatting.refusal("review_request", { taskId: 2 }), /stopped/);
  chatting.end();
  await team.goalAtRest(goal);

  await team.steer(goal, "start");
  assert.match((await team.turn("lead", "desk")).prompt, /#2 .* is completed/);
  assertHas(await team.task(1), { activity: "hasQuestion" });
  assertHas(team.launches, { ann: 1, critic: 0 });
  await team.send({ text: "Spaces.", replyTo: messageId });
  assert.match((await team.turn("ann", "owner")).prompt, /Tabs or spaces\?.*Spaces\./s);
});

test("stopping one goal while it is planned leaves the lead free for the other", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal: first, lead } = await team.ask("First goal");
  const second = await team.api("POST", "/goals", { text: "Second goal", planOnly: true });
  await lead.call("task_create", { subject: "Half a plan", owner: "ann" });
  await team.steer(first, "stop");
  const next = await team.turn("lead", "desk");
  assert.doesNotMatch(next.prompt, /First goal/);
  await next.call("task_create", { subject: "Of the second" });
  next.end();
  assertHas(await team.goalAtRest(second), { state: "proposed", tasks: [2] });

  assertHas(await team.steer(first, "start"), { state: "planning" });
  assert.match((await team.turn("lead", "desk")).prompt, /First goal.*You have made #1 so far/s);
  assert.equal(team.launches.ann, 0);
});

test("a question shows on its card, is no report, and is answered only by a reply, also a reviewer's", async (t) => {
  const team = await newTeam(t, { ann: {}, critic: { role: "reviewer" } });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await ann.call("task_add_comment", { taskId: 1, text: "Tabs or spaces" });
  await ann.call("task_set_clarification", { taskId: 1, value: "user" });
  assert.match(await ann.refusal("task_complete", { taskId: 1 }), /no result/);
  ann.end();
  const waiting = await team.atRest(1);
  assertHas(waiting, { activity: "hasQuestion", needsClarification: "user" });
  assert.ok(!waiting.actions.includes("complete"));

  await team.send({ text: "@ann the docs are in wiki/" });
  const aside = await team.turn("ann", "owner");
  assert.match(aside.prompt, /in wiki\/.*still open.*Tabs or spaces/s);
  aside.end();
  assertHas(await team.atRest(1), { activity: "hasQuestion" });
  await team.send({ text: "Spaces.", replyTo: (await team.needsYou()).questions[0].id });
  await team.work("ann", { "b.txt": "b\n" });
  await team.atRest(1);

  await team.repo.muster("review", "request", 1);
  const critic = await team.turn("critic", "reviewer");
  const { messageId } = await critic.call("message_send", { to: "user", text: "Is b.txt meant to ship?" });
  critic.end();
  assertHas(await team.atRest(1), { needsClarification: "user" });
  await team.send({ text: "It is.", replyTo: messageId });
  const again = await team.turn("critic", "reviewer");
  assert.match(again.prompt, /meant to ship\?.*It is\./s);
  assertHas(await rule(again, "approve"), { reviewState: "approved" });
});

test("a plan can't be started while it is revised, and only a change to it replaces its text", async (t) => {
  const team = await newTeam(t, PAIR);
  const { goal, lead } = await team.ask("Add retries", { planOnly: true });
  await lead.call("task_create", { subject: "Retry", owner: "ann" });
  lead.say("One task.");
  lead.end();
  await team.goalAtRest(goal);

  await team.send({ text: "Is that safe?" });
  assertHas(await team.api("GET", `/goals/${goal.id}`), { activity: "revising" });
  await assert.rejects(team.steer(goal, "start"), /revising/);
  const chatting = await team.turn("lead", "desk");
  chatting.say("It is.");
  chatting.end();
  assertHas(await team.goalAtRest(goal), { state: "proposed", plan: "One task.", report: "One task." });

  await team.send({ text: "Test it too." });
  const reviser = await team.turn("lead", "desk");
  await reviser.call("task_create", { subject: "Test it", owner: "ann" });
  reviser.say("Two tasks.");
  reviser.end();
  assertHas(await team.goalAtRest(goal), { state: "proposed", plan: "Two tasks.", tasks: [1, 2] });
});

test("a spent budget is raised in place for a task, a run or a day, and what it stopped goes on", async (t) => {
  const budgets = "budget.task_dollars = 1\nbudget.day_turns = 4\nworkflow.run_turns = 1\n";
  const toml = `checks.test = "true"\n${budgets}`;
  const team = await newTeam(t, PAIR, { toml });
  await team.assign("ann");
  (await team.turn("ann", "owner")).spend(1.2);
  assertHas(await team.atRest(1), { remedy: "raiseBudget" });
  assert.match((await team.repo.run("task", "show", 1)).stdout, /Next: muster budget raise 1/);
  const raised = await team.repo.muster("budget", "raise", 1, "--dollars", "$2");
  assertHas(raised.budgets[0], { scope: "task", reading: "the task has used $1.20 of $3.20" });
  await team.work("ann", { "add.sh": "echo $(($1 + $2))\n" });
  await team.atRest(1);
  assert.equal(team.repo.read("muster.toml"), toml);

  const { id } = await team.repo.muster("workflow", "run", "code-production", 1, "--hotfix");
  await report(await team.turn("ann", "step"));
  assertHas(await team.api("GET", `/runs/${id}/wait`), { outcome: "failed", cause: "overBudget" });
  assert.equal((await team.repo.refusal("workflow", "resume", id)).code, "budget_spent");
  await team.repo.muster("budget", "raise", 1);
  await report(await team.turn("ann", "step"));
  assertHas(await team.api("GET", `/runs/${id}/wait`), { outcome: "passed" });

  await team.send({ text: "What is new?" });
  await team.assign("ann");
  await team.desk("lead", "failed");
  assertHas(await team.atRest(2), { remedy: "raiseBudget" });
  await team.repo.muster("budget", "raise");
  await team.turn("lead", "desk");
  assert.equal((await team.turn("ann", "owner")).id, 2);
});

test("a task whose owner has left needs the person, and goes on as soon as it has another", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} });
  await team.completed("ann");
  await team.assign("ann", { blockedBy: [1] });
  await team.repo.muster("member", "remove", "ann");
  await team.repo.muster("review", "request-changes", 1, "-m", "Not yet.");
  const { tasks } = await team.needsYou();
  assert.deepEqual(
    tasks.map(({ remedy }) => remedy),
    ["chooseOwner", "chooseOwner"],
  );

  assertHas(await team.repo.muster("task", "edit", 2, "--owner", "bob"), {
    activity: "blocked",
    startsItself: true,
  });
  await team.repo.muster("task", "edit", 1, "--owner", "bob");
  await team.repo.muster("task", "start", 1);
  assert.match((await team.work("bob", { "c.txt": "c\n" })).prompt, /Not yet\./);
  await team.atRest(1);
  await land(team.repo, 1);
  assert.equal((await team.turn("bob", "owner")).id, 2);
});

test("a removed lead's half plan waits for a new lead, and a removed owner's workflow stops", async (t) => {
  const team = await newTeam(t, { ...PAIR, bob: {} }, { toml: BUILT_BY_A_WORKFLOW });
  const { goal, lead } = await team.ask("Add retries");
  await lead.call("task_create", { subject: "Implement retries", owner: "ann" });
  await team.repo.muster("member", "remove", "lead");
  assertHas(await team.goalAtRest(goal), { state: "planning" });
  assert.deepEqual(await goalsInNeed(team), ["noLead"]);
  await assert.rejects(team.steer(goal, "start"), /no lead/);

  await team.repo.muster("member", "edit", "bob", "--role", "lead");
  const successor = await team.turn("bob", "desk");
  assert.match(successor.prompt, /You are bob, the lead.*Add retries.*You have made #1 so far/s);
  successor.end();
  const step = await team.turn("ann", "step");
  await team.repo.muster("member", "remove", "ann");
  await step.run.ended;
  assertHas((await team.task(1)).workflow, { outcome: "stopped" });
  await team.leaveToThePerson(await team.turn("bob", "desk"), [1], "agent");
  assertHas(await team.task(1), { remedy: "chooseOwner" });
});

test("a goal that is stopped and started goes on with its required workflows", async (t) => {
  const team = await newTeam(t, PAIR, { toml: BUILT_BY_A_WORKFLOW });
  const goal = await team.plan([{ subject: "Implement retries", owner: "ann" }]);
  const first = await team.turn("ann", "step");
  await team.steer(goal, "stop");
  const { id } = (await team.task(1)).workflow;
  await team.send({ text: "How is it going?" });
  const lead = await team.turn("lead", "desk");
  await lead.call("message_send", { to: "ann", text: "Tell me where you are." });
  lead.end();
  assertHas((await team.atRest(1)).run, { state: "idle" });

  await team.steer(goal, "start");
  assert.equal((await team.turn("ann", "step")).env.MUSTER_STEP, first.env.MUSTER_STEP);
  assertHas((await team.task(1)).workflow, { id, outcome: null });
});

test("what a goal waits for needs the person: a task that they stopped, and a blocker that nobody started", async (t) => {
  const team = await newTeam(t, { ...PAIR, bob: {} });
  await team.repo.muster("task", "add", "From the backlog", "--owner", "bob");
  const goal = await team.plan([{ owner: "ann" }, { owner: "ann", blockedBy: [1] }]);
  await team.turn("ann", "owner");
  await team.repo.muster("task", "stop", 2);
  const standing = async () => (await team.needsYou()).tasks.map(({ id, activity }) => `${id} ${activity}`);
  await until("both to need the person", async () => (await standing()).length === 2);
  assert.deepEqual(await standing(), ["1 notStarted", "2 agentStopped"]);

  await team.steer(goal, "stop");
  assert.deepEqual(await standing(), []);
});
