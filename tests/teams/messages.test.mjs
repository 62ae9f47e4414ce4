// Messages and questions between the person and members, and among members.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import { teamWorld } from "../support/team.mjs";

const { newTeam } = teamWorld();

test("an owner's question waits for the person without a nudge, and the answer is its next turn", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await ann.call("message_send", { to: "user", text: "Tabs or spaces?" });
  ann.end();
  await team.atRest(1);
  const { questions, tasks } = await team.needsYou();
  assertHas(questions[0], { from: "ann", text: "Tabs or spaces?", task: 1 });
  assert.deepEqual(tasks, [], "one question asks for attention once");
  assert.deepEqual(team.launches, { lead: 0, ann: 1 });

  await team.send({ text: "Spaces.", replyTo: questions[0].id });
  assert.match(
    (await team.turn("ann", "owner")).prompt,
    /from the person, about #1.*> Tabs or spaces\?\n\nSpaces\./s,
  );
  assert.deepEqual((await team.needsYou()).questions, []);
});

test("a task whose question is dismissed does not drop out of sight", async (t) => {
  const team = await newTeam(t, { ann: {} });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  const { messageId } = await ann.call("message_send", { to: "user", text: "Tabs or spaces?" });
  ann.end();
  await team.atRest(1);
  await team.api("DELETE", `/questions/${messageId}`);
  assert.deepEqual((await team.needsYou()).questions, []);
  const { attention, run } = await team.task(1);
  assert.ok(attention || ["queued", "running"].includes(run.state), `it is ${run.state}, and nobody is told`);
});

test("a question about a task that has ended no longer waits for the person", async (t) => {
  const team = await newTeam(t, { ann: {} });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await ann.call("message_send", { to: "user", text: "Tabs or spaces?" });
  ann.end();
  await team.atRest(1);
  await team.repo.muster("task", "close", 1);
  assert.deepEqual((await team.needsYou()).questions, []);
});

test("the lead answers an owner, and the person is not asked", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await ann.call("task_add_comment", { taskId: 1, text: "Which parser is meant" });
  assertHas(await ann.call("task_set_clarification", { taskId: 1, value: "lead" }), {
    needsClarification: "lead",
  });
  ann.end();
  const lead = await team.turn("lead", "desk");
  assert.match(lead.prompt, /from ann, about #1\n\n> Which parser is meant/);
  await team.atRest(1);
  assertHas(await team.needsYou(), { questions: [], tasks: [] });

  await lead.call("message_send", { to: "ann", text: "The TOML one." });
  assert.match((await team.turn("ann", "owner")).prompt, /The TOML one\./);
  const { needsClarification, comments } = await team.task(1);
  assert.deepEqual([needsClarification, comments[0].kind], [null, "question"]);
});

test("a question that the lead leaves unanswered reaches the person", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await ann.call("message_send", { to: "lead", text: "Which parser?" });
  ann.end();
  await team.atRest(1);
  (await team.turn("lead", "desk")).end();
  await team.desk("lead");
  assertHas(await team.task(1), { attention: "agent" });
});

test("a message finds a member by its mention, and waits for the turn that is under way", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: { resumes: true } });
  const text = "@Ann, is <b>#1</b> $(ready) {{name}}?";
  assertHas(await team.send({ text }), { from: "user", to: "ann", text });
  const first = await team.turn("ann", "desk");
  assert.ok(first.prompt.includes(text));
  await team.send({ to: "ann", text: "And another thing." });
  first.say("Nearly.");
  first.end();
  const second = await team.turn("ann", "desk");
  assert.ok(second.run.resumed);
  assert.match(second.prompt, /And another thing\./);
  assert.doesNotMatch(second.prompt, /ready/);
  assertHas((await team.messages()).at(-1), { from: "ann", to: "user", text: "Nearly." });
  assert.equal(team.launches.lead, 0);
});

test("two agents that keep writing to each other are stopped until the person speaks", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} });
  await team.send({ to: "ann", text: "Agree on a name with bob." });
  let [from, to] = ["ann", "bob"];
  for (let sent = 0; sent < 8; sent++, [from, to] = [to, from]) {
    const turn = await team.turn(from, "desk");
    await turn.call("message_send", { to, text: "After you." });
    turn.end();
  }
  const ann = await team.turn("ann", "desk");
  for (const _ of ["once", "twice"]) await ann.refusal("message_send", { to: "bob", text: "I insist." });
  const { questions } = await team.needsYou();
  assert.equal(questions.length, 1);
  assert.match(questions[0].text, /@ann and @bob .* 8 messages/);
  assert.equal((await team.messages()).filter(({ text }) => text === "I insist.").length, 0);

  await team.send({ text: "Call it Retry.", replyTo: questions[0].id });
  await ann.call("message_send", { to: "bob", text: "It is Retry." });
  assert.match((await team.turn("bob", "desk")).prompt, /It is Retry\./);
  assert.deepEqual((await team.needsYou()).questions, []);
});

test("a member reads only its own messages", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} });
  const secret = await team.send({ to: "bob", text: "For bob alone." });
  await team.send({ to: "ann", text: "For ann." });
  const ann = await team.turn("ann", "desk");
  const { messages } = await ann.call("member_briefing", {});
  assert.deepEqual(
    messages.map(({ text }) => text),
    ["For ann."],
  );
  await ann.refusal("message_send", { to: "user", text: "Seen", replyTo: secret.id });
});

test("a message reaches a member who has the name of the sender's agent", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {} });
  const agent = team.puppets.ann.name;
  await team.api("POST", "/members", { name: agent, agent: team.puppets.bob.name, role: "developer" });
  await team.assign(undefined, { agent });
  const sender = await team.turn("ann", "owner");
  await sender.call("message_send", { to: agent, text: "Which port is it?" });
  assert.match((await team.turn("bob", "desk")).prompt, /Which port is it\?/);
});
