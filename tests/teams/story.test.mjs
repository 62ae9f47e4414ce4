// The team's work as it reads afterwards: in the logs, on the timeline, and after an absence.

import assert from "node:assert/strict";
import { test } from "node:test";
import { goAway } from "../support/absence.mjs";
import { assertHas } from "../support/tasks.mjs";
import { rule, teamWorld } from "../support/team.mjs";

const { world, newTeam } = teamWorld();

/** A log's turns and what was said, a line each. */
const conversationIn = ({ lines }) =>
  lines.flatMap(({ entry: { kind, member, ownTurn, from, speech, to, text } }) => {
    if (kind === "prompt") return `${member}, turn ${ownTurn}`;
    return kind === "said" ? `${from} ${speech} ${to}: ${text}`.trim() : [];
  });

test("a log is the conversation, with each member's turns counted from one", async (t) => {
  const team = await newTeam(t, { ann: {}, bob: {}, critic: { role: "reviewer" } });
  await team.assign("ann");
  const first = await team.turn("ann", "owner");
  await team.repo.muster("task", "follow-up", 1, "Mind the docs.");
  first.end();
  const second = await team.turn("ann", "owner");
  const { messageId } = await second.call("message_send", { to: "user", text: "Tabs or spaces?" });
  second.end();
  await team.atRest(1);
  await team.send({ text: "Spaces.", replyTo: messageId });
  (await team.turn("ann", "owner")).fail("Out of cheese");
  assert.match((await team.atRest(1)).run.problem.message, /^`ann` failed: .*Out of cheese/);
  await team.api("POST", "/tasks/1/actions", { action: "handOver", owner: "bob" });
  await team.work("bob", { "b.txt": "b\n" });
  await team.atRest(1);
  await team.repo.muster("review", "request", 1);
  await rule(await team.turn("critic", "reviewer"), "request_changes", { comment: "Add a test." });
  await team.turn("bob", "owner");

  assert.deepEqual(conversationIn(await team.api("GET", "/tasks/1/log")), [
    "ann, turn 1",
    "user message ann: Mind the docs.",
    "ann, turn 2",
    "ann question user: Tabs or spaces?",
    "user answer ann: Spaces.",
    "ann, turn 3",
    "user handOver bob:",
    "bob, turn 1",
    "critic changeRequest bob: Add a test.",
    "bob, turn 2",
  ]);
  assert.deepEqual(conversationIn(await team.api("GET", "/tasks/1/log?reviewer=critic")), ["critic, turn 1"]);
  assert.match((await team.repo.run("task", "log", 1)).stdout, /user handed the task to bob.*Turn 1 · bob/s);
  assert.match(
    (await team.repo.run("task", "timeline", 1)).stdout,
    /ann asked user\s+Tabs or spaces\?.*user answered ann\s+Spaces\..*bob began turn 1 \(the task's turn 4\)/s,
  );
});

test("after an absence, the inbox begins with what finished, went back and waits, and what it cost", async (t) => {
  const toml = "review.auto_request = true\n";
  const team = await newTeam(t, { ann: {}, bob: {}, critic: { role: "reviewer" } }, { toml });
  await team.assign("ann", { title: "Alone" });
  await team.assign("bob", { title: "The base" });
  await team.assign("bob", { title: "On top", blockedBy: [2] });
  const [ann, bob] = [await team.turn("ann", "owner"), await team.turn("bob", "owner")];
  assert.equal((await world.muster("inbox")).digest, null);
  goAway(world);

  async function handIn(turn, dollars) {
    turn.spend(dollars);
    await turn.handIn({ [`${turn.id}.txt`]: `${dollars}\n` });
    turn.end();
    return team.turn("critic", "reviewer");
  }
  await rule(await handIn(ann, 0.25), "request_changes", { comment: "Add a test.\n\nIt has none." });
  await rule(await handIn(await team.turn("ann", "owner"), 0.5), "approve");
  await team.atRest(1);
  await rule(await handIn(bob, 1), "approve");
  await team.atRest(2);

  const { digest } = await world.muster("inbox");
  const ours = (list) => list.filter(({ project }) => project === team.repo.project.id);
  assert.deepEqual(
    ours(digest.finished).map(({ title, reached }) => [title, reached]),
    [
      ["Alone", "approved"],
      ["The base", "approved"],
    ],
  );
  assertHas(ours(digest.sentBack)[0], { task: 1, by: "critic", reason: "Add a test.", times: 1 });
  assertHas(digest.usage, { dollars: 1.5, turns: 6 });
  assert.deepEqual(
    ours(digest.waiting).map(({ step, frees }) => [step, frees]),
    [
      ["Merge #2", 1],
      ["Merge #1", 0],
    ],
  );
  assert.match(
    (await world.run("inbox")).stdout,
    /^While you were away.*by critic: Add a test\..*at least \$1\.50.*Merge #2/s,
  );

  await world.api("DELETE", "/api/digest");
  assert.equal((await world.muster("inbox")).digest, null);
  assert.equal(ours((await world.muster("inbox", "--since", "1h")).digest.finished).length, 2);
  assert.match((await world.run("inbox", "--since", "soon")).stderr, /such as 90m/);
});
