// What agents may settle alone, with automatic review and merge on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { refusedMerge } from "../support/gates.mjs";
import { assertHas } from "../support/tasks.mjs";
import { hunkAdding, rule, teamWorld } from "../support/team.mjs";

const { newTeam } = teamWorld();
const MEMBERS = { ann: {}, critic: { role: "reviewer" } };
const AUTOMATIC = { toml: "[review]\nauto_request = true\nauto_merge = true\n" };

/** The critic's turn, on a task in which ann has added b.txt. */
async function underReview(team) {
  await team.assign("ann");
  await team.work("ann", { "b.txt": "b\n" });
  return team.turn("critic", "reviewer");
}

async function assertWaits(team, reason) {
  const task = await team.atRest(1);
  assertHas(task, { column: "review", attention: "review", approvedBy: ["critic"], closed: false });
  assert.match(task.waitsForPerson, reason);
  assert.equal(team.repo.exists("b.txt"), false);
}

test("the revision that the person refused returns to them, whatever the agents agree", async (t) => {
  const team = await newTeam(t, MEMBERS, AUTOMATIC);
  await underReview(team);
  const thread = await team.repo.muster("comment", 1, "This is wrong", "--file", "b.txt", "--line", 1);
  await team.repo.muster("review", "request-changes", 1);
  await team.work("ann", {});
  await rule(await team.turn("critic", "reviewer"), "approve");
  await assertWaits(team, /you sent it back/);

  assertHas(await team.repo.refusal("review", "approve", 1, "--wait"), { code: "open_threads" });
  assertHas(await team.task(1), { column: "approved", mergedCommit: null, attention: "merge" });
  await team.repo.muster("thread", "resolve", 1, thread.id);
  assertHas(await team.task(1), { mergeProblem: null, attention: "merge" });
  assert.ok((await team.repo.muster("merge", 1)).mergedCommit);
});

test("the person's open thread holds an agent's approval, and an agent's thread holds nothing", async (t) => {
  const team = await newTeam(t, MEMBERS, AUTOMATIC);
  const critic = await underReview(team);
  await critic.call("task_add_comment", { taskId: 1, file: "b.txt", line: 1, text: "A nit" });
  await team.repo.muster("comment", 1, "Is this safe?");
  await rule(critic, "approve");
  await assertWaits(team, /a thread of yours/);

  const openThreads = async () =>
    (await team.task(1)).comments.filter((it) => it.kind === "comment" && !it.resolved).map((it) => it.text);
  await refusedMerge(team.repo, 1, "illegal_transition", "--resolve-threads");
  assert.deepEqual(await openThreads(), ["A nit", "Is this safe?"]);
  await team.repo.refusal("review", "approve", 1, "--wait");
  await refusedMerge(team.repo, 1, "open_threads", "--override", "In a hurry");
  assert.ok((await team.repo.muster("merge", 1, "--resolve-threads")).mergedCommit);
  assert.deepEqual(await openThreads(), ["A nit"]);
});

test("a reviewer that rejects every hunk and approves closes nothing, and takes nothing out", async (t) => {
  const team = await newTeam(t, MEMBERS, AUTOMATIC);
  const critic = await underReview(team);
  const hunkIds = [hunkAdding(critic.prompt, "b")];
  await critic.call("review_decide", { taskId: 1, hunkIds, decision: "rejected", reason: "Not needed" });
  await rule(critic, "approve");
  await assertWaits(team, /only you can close/);
  assert.equal(team.repo.at((await team.task(1)).worktree).read("b.txt"), "b\n");
});

test("a task that was closed during its agent's turn reopens with its files, and the agent goes on", async (t) => {
  const team = await newTeam(t, MEMBERS, { files: { ".gitignore": "*.local\n" } });
  await team.assign("ann", { description: "Count to two." });
  const first = await team.turn("ann", "owner");
  first.worktree.write({ "b.txt": "one\n", "notes.local": "Half way\n" });
  await team.repo.muster("task", "close", 1);
  const waiting = await team.api("POST", "/tasks", { title: "Next", blockedBy: [1] });

  const reopened = await team.repo.muster("task", "reopen", 1);
  assertHas(reopened, { closed: false, column: "inProgress" });
  assert.equal(reopened.run.state, "stopped");
  assertHas(await team.task(waiting.id), { waitingFor: [1] });
  await team.repo.muster("task", "start", 1);
  const { prompt, worktree } = await team.work("ann", {});
  assert.match(prompt, /Count to two/);
  assert.deepEqual([worktree.read("b.txt"), worktree.read("notes.local")], ["one\n", "Half way\n"]);
});
