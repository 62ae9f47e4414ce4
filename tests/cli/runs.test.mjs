// An agent's run, from the person's side.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertHas, completedTask, decide, numbered, sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject } = sharedWorld();

async function working(t, options) {
  const repo = await newProject();
  const agent = await addPuppet(t, world, options);
  const turn = await agent.begin(repo);
  return { repo, agent, turn, id: turn.id };
}

test("a member owns a task: its agent gets the task, the worktree and its names, and --wait waits for it", async (t) => {
  const repo = await newProject();
  const agent = await addPuppet(t, world);
  await repo.muster("member", "add", "dev", "--agent", agent.name);
  await repo.muster("task", "add", "Unrelated");
  await repo.muster("task", "add", "Retry uploads", "--description", "Three times", "--owner", "dev");
  const waiting = repo.muster("task", "start", 2, "--wait");

  const turn = await agent.nextTurn();
  assert.match(turn.prompt, /Retry uploads.*Three times/s);
  assertHas(turn.env, { MUSTER_TASK: "2", MUSTER_MEMBER: "dev" });
  const { token } = await world.connection();
  assert.ok(!JSON.stringify([turn.env, turn.run.mcpServers]).includes(token));
  turn.say("On it.");
  await turn.finish(repo, { "b.txt": "b\n" });

  assertHas(await waiting, { owner: "dev", status: "completed", worktree: turn.worktree.path });
  assertHas((await repo.muster("task", "show", 2)).comments[0], { author: "dev", kind: "result" });
  assert.match((await repo.run("task", "log", 2)).stdout, /Retry uploads.*On it\./s);
});

test("an agent without HTTP gets the board on stdio", async (t) => {
  const { repo, turn } = await working(t, { http: false });
  assert.ok(turn.run.mcpServers[0].command);
  assertHas(await turn.finish(repo, { "b.txt": "b\n" }), { status: "completed" });
});

test("a muster command that the agent runs acts as the agent, with none of the person's rights", async (t) => {
  const { repo, agent, turn, id } = await working(t);
  const { worktree } = turn;
  const other = await repo.manualTask("The person's own");
  const approved = await completedTask(repo, { "c.txt": "c\n" });
  await repo.muster("review", "approve", approved.id);
  worktree.write({ "b.txt": "b\n" });
  assert.equal((await worktree.refusal("task", "complete", id)).code, "no_result");
  assertHas(await worktree.muster("comment", id, "Done, and read over"), { author: agent.name });
  assertHas(await worktree.muster("task", "complete", id), { status: "completed" });
  await worktree.muster("review", "request", id);

  const [hunk] = await worktree.hunks(id);
  for (const line of [
    `hunk accept ${id} ${hunk.id}`,
    `review approve ${id}`,
    `merge ${approved.id}`,
    `undo ${id}`,
    `task open ${id}`,
    `task complete ${other.id}`,
    `task delete ${other.id}`,
    `task edit ${other.id} --title Mine`,
    `member add boss --agent ${agent.name} --role lead`,
    "agent add mine -- cat",
    "project add",
    "mcp --member boss",
    "open",
    "stop",
  ]) {
    assert.equal((await worktree.refusal(...line.split(" "))).code, "not_permitted", line);
  }
  const elsewhere = worktree.at((await newProject()).path);
  assertHas(await elsewhere.muster("task", "show", id), { project: repo.project.id });
});

test("stop ends the process and keeps its work, and the task can be started again", async (t) => {
  const { repo, agent, turn, id } = await working(t);
  turn.worktree.write({ "half.txt": "half\n" });
  const stopped = await repo.muster("task", "stop", id);
  assertHas(stopped, { status: "in_progress", attention: null });
  assert.equal(stopped.run.state, "stopped");
  await turn.run.ended;

  await repo.muster("task", "start", id);
  const again = await agent.nextTurn();
  assert.match(again.prompt, /A task/, "an agent that can't resume is told the task again");
  assert.equal(again.worktree.read("half.txt"), "half\n");
  await repo.refusal("task", "start", id);
  assertHas(await again.finish(repo), { status: "completed" });
});

test("a follow-up reopens a completed task, and those sent while the agent is busy wait in order", async (t) => {
  const { repo, agent, turn, id } = await working(t);
  await turn.finish(repo, { "b.txt": "b\n" });
  assertHas(await repo.muster("task", "follow-up", id, "Add a test"), { status: "in_progress" });
  const second = await agent.nextTurn();
  assert.match(second.prompt, /Add a test/);

  for (const text of ["Also the docs", "And a changelog"]) await repo.muster("task", "follow-up", id, text);
  await second.handIn({ "test.txt": "t\n" });
  second.end();
  const third = await agent.nextTurn();
  assert.match(third.prompt, /Also the docs.*And a changelog/s);
  assertHas(await repo.muster("task", "show", id), { status: "in_progress" });
  assertHas(await third.finish(repo, { "docs.txt": "d\n" }), { status: "completed" });
});

test("during a turn the person may decide, but a verdict or a restore is refused with an offer to stop", async (t) => {
  const { repo, turn, id } = await working(t);
  await turn.handIn({ "b.txt": "b\n" });
  await decide(repo, id, "accept", "b");
  for (const line of ["review approve 1", "review request-changes 1 -m No", "revision restore 1 1"]) {
    const { code, hint } = await repo.refusal(...line.split(" "));
    assert.equal(code, "agent_busy");
    assert.match(hint, /stop/i);
  }
  await repo.muster("task", "stop", id);
  assertHas(await repo.muster("review", "approve", id), { column: "approved" });
});

test("an owner may delete its own task, though that ends the run that asked", async (t) => {
  const { repo, turn, id } = await working(t);
  await turn.worktree.run("task", "delete", id);
  await turn.run.ended;
  await until("the deletion", async () => (await repo.muster("task", "show", id)).status === "deleted");
});

test("a turn that ends without completing the task asks for the person", async (t) => {
  const { repo, turn, id } = await working(t);
  turn.worktree.write({ "b.txt": "b\n" });
  turn.end();
  const task = await settled(repo, id);
  assertHas(task, { status: "in_progress", attention: "agent" });
  assert.equal(task.run.state, "unfinished");
  assertHas((await repo.muster("revision", "list", id)).revisions.at(-1), { turn: 1 });
  assertHas(await repo.muster("task", "complete", id), { attention: "review" });
});

test("an agent that dies fails --wait, and loses no work", async (t) => {
  const repo = await newProject();
  const agent = await addPuppet(t, world);
  await repo.muster("task", "add", "A task", "--agent", agent.name);
  const waiting = repo.refusal("task", "start", 1, "--wait");
  const turn = await agent.nextTurn();
  turn.worktree.write({ "half.txt": "half\n" });
  turn.run.socket.end();
  await waiting;
  assertHas(await repo.muster("task", "show", 1), { status: "in_progress", attention: "agent" });
  assert.equal((await repo.hunks(1))[0].added, "half\n");
});

test("a request for permission waits for the person, whose answer is for that once", async (t) => {
  const { repo, turn, id } = await working(t);
  for (const [verb, command, option] of [
    ["allow", "npm test", "allow_once"],
    ["deny", "npm publish", "reject_once"],
  ]) {
    const answer = turn.askToUse(command);
    await until(
      "the request",
      async () => (await repo.muster("task", "show", id)).attention === "permission",
    );
    assert.match((await repo.run("permission", "list", id)).stdout, new RegExp(command));
    assert.equal((await turn.worktree.refusal("permission", "allow", id)).code, "not_permitted");
    assert.equal((await repo.refusal("permission", "allow", id, 99)).code, "unknown_permission");
    await repo.muster("permission", verb, id);
    assert.equal(await answer, option);
  }
  await turn.finish(repo);
  assert.match((await repo.run("task", "log", id)).stdout, /Allowed: npm test.*Denied: npm publish/s);
});

test("a hunk is traced to the turn that wrote it, or to the person", async (t) => {
  const { repo, agent, turn, id } = await working(t);
  await turn.finish(repo, { "a.txt": numbered({ 20: "first" }) });
  turn.worktree.write({ "a.txt": numbered({ 10: "mine", 20: "first" }) });
  await repo.muster("task", "follow-up", id, "More");
  await (await agent.nextTurn()).finish(repo, {
    "a.txt": numbered({ 3: "second", 10: "mine", 20: "first" }),
  });
  const origins = [];
  for (const hunk of await repo.hunks(id)) {
    const { author, turn } = await repo.muster("hunk", "origin", id, hunk.id);
    origins.push([hunk.added.trim(), author, turn]);
  }
  assert.deepEqual(origins, [
    ["second", agent.name, 2],
    ["mine", "user", null],
    ["first", agent.name, 1],
  ]);
});

test("task log --follow prints a turn as it goes, and ends with it", async (t) => {
  const { repo, turn, id } = await working(t);
  const follower = world.spawn(repo.bin, ["task", "log", id, "--follow"], { cwd: repo.path });
  let printed = "";
  follower.stdout.on("data", (chunk) => (printed += chunk));
  turn.say("Halfway.\n");
  await until("the message", () => printed.includes("Halfway."));
  assert.equal(follower.exitCode, null);
  turn.end();
  await until("the end of the turn", () => follower.exitCode === 0 && printed.includes("The turn ended."));
});

for (const [how, end] of [
  ["killed", async () => process.kill((await world.muster("status")).pid, "SIGKILL")],
  ["stopped", () => world.muster("stop")],
]) {
  test(`an engine that is ${how} in a turn takes its agent along, and the next goes on with the work`, async (t) => {
    const { repo, agent, turn, id } = await working(t);
    turn.worktree.write({ "half.txt": "half\n" });
    await repo.muster("task", "follow-up", id, "Sent before the end");
    await end();
    await turn.run.ended;

    const task = await repo.muster("task", "show", id);
    if (!["queued", "running"].includes(task.run.state)) {
      assertHas(task.run, { state: "interrupted" });
      await repo.muster("task", "start", id);
    }
    const again = await agent.nextTurn();
    assert.match(again.prompt, /Sent before the end/);
    assertHas(await again.finish(repo), { status: "completed" });
    assertHas(await repo.muster("hunk", "origin", id, (await repo.hunks(id))[0].id), {
      author: agent.name,
      turn: 1,
    });
  });
}
