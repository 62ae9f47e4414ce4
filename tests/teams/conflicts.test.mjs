// A task that conflicts with its target goes to its owner unasked, unless the person has it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { happenings } from "../support/gates.mjs";
import { assertHas, completedTask, decide, numbered } from "../support/tasks.mjs";
import { rule, teamWorld } from "../support/team.mjs";
import { until } from "../support/until.mjs";

const { newTeam } = teamWorld();
const edit = (text, line = 2) => ({ "a.txt": numbered({ [line]: text }) });
const updatesOf = async (team, id) => (await happenings(team.repo, id, "updated")).length;

/** Muster looks at tasks in order, so once it has updated a later one, it has passed over those before. */
async function conflictWithAll(team) {
  const { id } = await team.completed("ann", edit("last"));
  team.repo.commit("Upstream", edit("user"));
  assert.equal((await team.turn("ann", "owner")).id, id);
}

test("a task is updated and given to its owner when its target comes to conflict with it", async (t) => {
  const team = await newTeam(t, { ann: {} });
  const apart = await team.completed("ann", edit("apart", 20));
  const { id } = await team.completed("ann", edit("task"));
  team.repo.commit("Upstream", edit("user"));
  const turn = await team.turn("ann", "owner");
  assert.match(turn.prompt, /These files conflict:\s+```\na.txt\n```/);
  const { events } = await team.repo.muster("task", "timeline", id);
  assert.equal(events.find(({ what }) => what.kind === "updated").actor, "muster");
  await turn.handIn(edit("both"));
  turn.end();
  assertHas(await team.atRest(id), { attention: "review", openConflicts: [] });
  assert.equal(await updatesOf(team, apart.id), 0);
});

test("a conflict that arises while the engine is off is given to the owner too", async (t) => {
  const team = await newTeam(t, { ann: {} });
  await team.completed("ann", edit("task"));
  await team.repo.muster("stop");
  team.repo.commit("Upstream", edit("user"));
  await team.repo.muster("task", "list");
  assert.match((await team.turn("ann", "owner")).prompt, /These files conflict/);
});

test("a task that the person is reviewing, or does by hand, is left as it is", async (t) => {
  const team = await newTeam(t, { ann: {} });
  const { repo } = team;
  const ids = [(await completedTask(repo, edit("task"))).id];
  for (const review of [
    (id) => decide(repo, id, "accept", "task"),
    (id) => repo.muster("comment", id, "Is this right?"),
    (id) => repo.muster("review", "approve", id),
    (id) => team.api("PUT", `/tasks/${id}/drafts`, { key: "comment", text: "Is th" }),
  ]) {
    ids.push((await team.completed("ann", edit("task"))).id);
    await review(ids.at(-1));
  }
  await conflictWithAll(team);
  for (const id of ids) {
    assert.equal(await updatesOf(team, id), 0, `#${id}`);
    assertHas(await team.task(id), { activity: "conflicts" });
  }
});

test("once the person has sent a task back, its next round is updated before they see it", async (t) => {
  const team = await newTeam(t, { ann: {} });
  const { id } = await team.completed("ann", edit("task"));
  await decide(team.repo, id, "accept", "task");
  team.repo.commit("Upstream", edit("user"));
  await team.repo.muster("review", "request-changes", id, "-m", "Add b.");
  await team.work("ann", { "b.txt": "b\n" });
  assert.match((await team.turn("ann", "owner")).prompt, /These files conflict/);
});

test("a target that keeps conflicting costs three turns, and then the person is asked", async (t) => {
  const team = await newTeam(t, { ann: {} });
  const { id } = await team.completed("ann", edit("task"));
  for (const round of [1, 2, 3]) {
    team.repo.commit("Upstream", edit(`user ${round}`));
    await team.work("ann", edit(`both ${round}`));
    await team.atRest(id);
  }
  await conflictWithAll(team);
  assert.equal(await updatesOf(team, id), 3);
  assertHas(await team.task(id), { activity: "conflicts", attention: "review" });
});

test("a task whose budget is spent keeps its files", async (t) => {
  const team = await newTeam(t, { ann: {} }, { toml: "budget.task_turns = 2\n" });
  const { id } = await team.completed("ann", edit("task"));
  await team.repo.muster("review", "request-changes", id, "-m", "Add b.");
  await team.work("ann", { "b.txt": "b\n" });
  await team.atRest(id);
  await conflictWithAll(team);
  assert.equal(await updatesOf(team, id), 0);
  assertHas(await team.task(id), { activity: "conflicts", attention: "review" });
});

test("a task of a stopped goal waits until the goal goes on", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {}, bob: {} }, { toml: "review.auto_request = true\n" });
  const goal = await team.plan([{ owner: "bob" }]);
  await team.work("bob", edit("task"));
  await team.turn("lead", "reviewer");
  await team.steer(goal, "stop");
  await team.assign("ann");
  const other = await team.turn("ann", "owner");
  team.repo.commit("Upstream", edit("user"));
  await other.handIn(edit("last"));
  other.end();
  await team.turn("ann", "owner");
  assertHas(await team.repo.muster("task", "show", 1), { activity: "conflicts", openConflicts: [] });

  await team.steer(goal, "start");
  assert.match((await team.turn("bob", "owner")).prompt, /These files conflict/);
});

test("an update that is refused is explained once, and left to the person", async (t) => {
  const team = await newTeam(t, { ann: {}, critic: { role: "reviewer" } });
  const { id } = await team.completed("ann", edit("task"));
  await team.repo.muster("review", "request", id, "--reviewer", "critic");
  const critic = await team.turn("critic", "reviewer");
  const hunkIds = (await critic.call("task_diff", { taskId: id })).files[0].hunks.map((hunk) => hunk.id);
  await critic.call("review_decide", { taskId: id, hunkIds, decision: "rejected", reason: "No." });
  team.repo.commit("Upstream", edit("user"));
  const notices = () => happenings(team.repo, id, "notice");
  await until("the notice", async () => (await notices()).length > 0);
  await rule(critic, "request_changes", { comment: "Do it otherwise." });
  await team.turn("ann", "owner");
  assert.deepEqual(
    (await notices()).map(({ message }) => message),
    ["It conflicts with main, and could not be updated: main has changed at a hunk that is rejected"],
  );
});
