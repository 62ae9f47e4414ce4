// Review by agents that the engine starts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, numbered } from "../support/tasks.mjs";
import { hunkAdding, rule, teamWorld } from "../support/team.mjs";

const { newTeam } = teamWorld();
const CRITIC = { ann: {}, critic: { role: "reviewer" } };

test("a reviewer gets the task, diff, checks and rubric, and the owner gets what it rejected", async (t) => {
  const critic = { role: "reviewer", rubric: "Only IPC safety", instructions: "Be terse.", resumes: true };
  const team = await newTeam(t, { ann: {}, critic }, { toml: '[checks]\nunit = "true"\n' });
  await team.assign("ann", { title: "Retry uploads", description: "Try thrice." });
  const { worktree } = await team.work("ann", { "a.txt": numbered({ 3: "good", 20: "bad" }) });
  await team.atRest(1);
  await team.repo.muster("review", "request", 1);

  const first = await team.turn("critic", "reviewer");
  for (const part of ["Retry uploads", "Try thrice.", "Only IPC safety", "Be terse.", "Passed: unit"]) {
    assert.ok(first.prompt.includes(part), part);
  }
  assert.match(first.prompt, /Checked by reading it/);
  assertHas(await team.task(1), { column: "review", attention: null });
  const decide = (line, decision, reason) =>
    first.call("review_decide", { taskId: 1, hunkIds: [hunkAdding(first.prompt, line)], decision, reason });
  await decide("good", "accepted");
  await decide("bad", "rejected", "It leaks a handle");
  await first.call("task_add_comment", { taskId: 1, file: "a.txt", line: 3, text: "Say why." });
  await rule(first, "request_changes", { comment: "Two things." });

  const fix = await team.turn("ann", "owner");
  assert.match(fix.prompt, /requested by critic.*Two things\..*It leaks a handle.*\+bad.*Say why\./s);
  assert.equal(worktree.read("a.txt"), numbered({ 3: "good" }));
  await fix.handIn({ "why.txt": "Because.\n" });
  fix.end();

  const second = await team.turn("critic", "reviewer");
  assert.equal(second.run.resumed, false, "each round is read afresh");
  assert.match(second.prompt, /Two things\..*\+Because\./s);
  await rule(second, "approve");
  const task = await team.atRest(1);
  assertHas(task, { column: "approved", approvedBy: ["critic"], attention: "merge", mergedCommit: null });
  assertHas(task.counts, { unread: 2 });
  await team.repo.muster("merge", 1);
  assert.equal(team.repo.read("a.txt"), numbered({ 3: "good" }));
});

test("the lead assigns several reviewers, each with its own rubric, and all must approve", async (t) => {
  const team = await newTeam(t, {
    lead: {},
    ann: {},
    ipc: { rubric: "Only IPC" },
    qa: { rubric: "Only tests" },
  });
  await team.plan([{ owner: "ann" }]);
  await team.work("ann", { "b.txt": "b\n" });
  const lead = await team.turn("lead", "desk");
  await lead.call("review_request", { taskId: 1, reviewers: ["ipc", "qa"] });
  lead.end();
  const [ipc, qa] = [await team.turn("ipc", "reviewer"), await team.turn("qa", "reviewer")];
  assert.deepEqual(
    [ipc.prompt.match(/Only \w+$/gm), qa.prompt.match(/Only \w+$/gm)],
    [["Only IPC"], ["Only tests"]],
  );
  assertHas(await rule(ipc, "approve"), { reviewState: "review" });
  assertHas(await rule(qa, "approve"), { reviewState: "approved" });
  assertHas(await team.atRest(1), { approvedBy: ["ipc", "qa"] });
});

test("with no reviewer on the board the lead reviews, and only once the owner's turn is over", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  await team.assign("ann");
  const ann = await team.turn("ann", "owner");
  await ann.handIn({ "b.txt": "b\n" });
  assertHas(await ann.call("review_request", { taskId: 1 }), { reviewers: ["lead"] });
  assert.equal((await team.task(1)).reviewerRuns[0].run.state, "queued");
  ann.end();
  await rule(await team.turn("lead", "reviewer"), "approve");
  assertHas(await team.atRest(1), { column: "approved", approvedBy: ["lead"] });
});

test("after three rounds of changes the person is asked, and no agent can rule", async (t) => {
  const team = await newTeam(t, { lead: {}, ...CRITIC });
  await team.completed("ann");
  await team.repo.muster("review", "request", 1);
  for (const round of [1, 2, 3]) {
    await rule(await team.turn("critic", "reviewer"), "request_changes", { comment: "Not yet." });
    await team.work("ann", { "b.txt": `attempt ${round}\n` });
  }
  const task = await team.atRest(1);
  assertHas(task, { column: "review", attention: "review", reviewRounds: 3 });
  assert.match(task.waitsForPerson, /3 times/);
  assert.deepEqual(team.launches, { lead: 0, ann: 4, critic: 3 });

  await team.send({ text: "How is it going?" });
  const lead = await team.turn("lead", "desk");
  await lead.call("task_diff", { taskId: 1 });
  assert.match(await lead.refusal("review_approve", { taskId: 1 }), /three rounds/);
  assertHas(await team.repo.muster("review", "approve", 1), { column: "approved" });
});

test("an agent's approval merges no task that has weakened a check", async (t) => {
  const toml = 'checks.test = "sh ci/test.sh"\n[review]\nauto_request = true\nauto_merge = true\n';
  const team = await newTeam(t, CRITIC, { toml });
  team.repo.commit("Test", { "ci/test.sh": "sh ci/unit.sh\n", "ci/unit.sh": "test ! -e broken\n" });
  await team.assign("ann");
  await team.work("ann", { broken: "", "ci/unit.sh": "true\n" });
  await rule(await team.turn("critic", "reviewer"), "approve");
  const task = await team.atRest(1);
  assertHas(task, { column: "review", mergedCommit: null });
  assert.match(task.waitsForPerson, /ci\/unit\.sh changes what a check runs/);
});

test("with automatic review and merge, a goal needs the person only for a protected path", async (t) => {
  const toml = '[review]\nauto_request = true\nauto_merge = true\nprotected = ["auth/**"]\n';
  const team = await newTeam(t, { lead: {}, ...CRITIC }, { toml });
  const goal = await team.plan([{ owner: "ann" }, { owner: "ann", blockedBy: [1] }]);
  for (const path of ["b.txt", "auth/login.js"]) {
    await team.work("ann", { [path]: "new\n" });
    await rule(await team.turn("critic", "reviewer"), "approve");
  }
  await team.goalAtRest(goal);
  assert.deepEqual([team.repo.exists("b.txt"), team.repo.exists("auth")], [true, false]);
  const [waiting] = (await team.needsYou()).tasks;
  assertHas(waiting, { id: 2, column: "review", approvedBy: ["critic"] });
  assert.match(waiting.waitsForPerson, /auth\/login\.js/);
  assert.deepEqual(team.launches, { lead: 1, ann: 2, critic: 2 });
});

test("a reviewer can neither edit the work nor move the board", async (t) => {
  const team = await newTeam(t, CRITIC, { toml: "[sandbox]\nenabled = false\n" });
  await team.completed("ann");
  await team.repo.muster("review", "request", 1);
  const critic = await team.turn("critic", "reviewer");
  assert.match(
    await critic.askFor({ title: "Edit", kind: "edit", locations: [{ path: "b.txt" }] }),
    /^reject/,
  );
  assert.ok(!(await (await critic.board()).toolNames()).includes("task_complete"));

  // With no sandbox, a command can write all the same, but only to the reviewer's own copy.
  assertHas(await critic.shell("echo mine > smuggled.txt"), { status: 0 });
  await critic.call("task_diff", { taskId: 1 });
  await critic.call("review_approve", { taskId: 1 });
  critic.end();
  await critic.run.ended;
  assert.equal((await team.task(1)).column, "approved");
  assert.ok(!(await team.repo.hunks(1)).some(({ path }) => path === "smuggled.txt"));
});

test("the person's verdict, or another choice of reviewer, ends a review that is under way", async (t) => {
  const team = await newTeam(t, { ...CRITIC, bob: {} });
  await team.completed("ann");
  await team.repo.muster("review", "request", 1);
  const critic = await team.turn("critic", "reviewer");
  await team.repo.muster("review", "request", 1, "--reviewer", "bob");
  await critic.run.ended;
  const bob = await team.turn("bob", "reviewer");
  await team.repo.muster("review", "approve", 1);
  await bob.run.ended;
  assertHas(await team.atRest(1), { column: "approved", approvedBy: ["user"], attention: "merge" });
  assert.deepEqual(team.launches, { ann: 1, critic: 1, bob: 1 });
});

test("a goal's task does not ask for the person while the lead chooses its reviewer", async (t) => {
  const team = await newTeam(t, { lead: {}, ann: {} });
  const goal = await team.plan([{ owner: "ann" }]);
  await team.work("ann", { "b.txt": "b\n" });
  const lead = await team.turn("lead", "desk");
  assertHas(await team.task(1), { attention: null });
  lead.end();
  await team.goalAtRest(goal);
  assertHas(await team.task(1), { attention: "review" });
});

test("stopping a goal stops its reviewers, and starting it brings them back", async (t) => {
  const team = await newTeam(t, { lead: {}, ...CRITIC }, { toml: "[review]\nauto_request = true\n" });
  const goal = await team.plan([{ owner: "ann" }]);
  await team.work("ann", { "b.txt": "b\n" });
  const critic = await team.turn("critic", "reviewer");
  await team.api("POST", `/goals/${goal.id}/actions`, { action: "stop" });
  await critic.run.ended;
  await team.api("POST", `/goals/${goal.id}/actions`, { action: "start" });
  assertHas(await rule(await team.turn("critic", "reviewer"), "approve"), { reviewState: "approved" });
});

test("no reviewer is paid to read work whose checks its owner is still mending", async (t) => {
  const toml = '[checks]\nunit = "test ! -f b.txt -o -f fixed.txt"\n[review]\nauto_request = true\n';
  const team = await newTeam(t, CRITIC, { toml });
  await team.assign("ann");
  await team.work("ann", { "b.txt": "b\n" });
  assert.match((await team.work("ann", { "fixed.txt": "fixed\n" })).prompt, /The checks failed/);
  assert.match((await team.turn("critic", "reviewer")).prompt, /Passed: unit.*\+fixed/s);
  assert.equal(team.launches.critic, 1);
});

test("an edit during a review is not approved unread, and does not strand the task", async (t) => {
  const team = await newTeam(t, CRITIC);
  const { worktree } = await team.completed("ann");
  await team.repo.muster("review", "request", 1);
  const critic = await team.turn("critic", "reviewer");
  team.repo.at(worktree).write({ "late.txt": "late\n" });
  assert.match(await critic.refusal("review_approve", { taskId: 1 }), /changed/);
  critic.end();
  assert.match((await team.turn("critic", "reviewer")).prompt, /\+late/);
});
