import assert from "node:assert/strict";
import { test } from "node:test";
import { atRest, gatedWorld, latch, quoted } from "../support/gates.mjs";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertHas, completedTask } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";

const { world, newProject, configured } = gatedWorld();

/** Has the agent start a process with no parent and a session of its own, and gives that. */
async function detach(t, turn) {
  const hold = await latch(t);
  await turn.shell(`(setsid ${hold.command} >/dev/null 2>&1 3>&- &)`);
  return hold.next();
}

async function killEngine(folder) {
  process.kill((await folder.muster("status")).pid, "SIGKILL");
  await until("the engine to die", async () => !(await folder.muster("status")).running);
}

const endings = {
  stop: (repo, id) => repo.muster("task", "stop", id),
  delete: (repo, id) => repo.muster("task", "delete", id),
  quit: (repo) => repo.muster("stop"),
  "a killed engine": killEngine,
};

for (const [place, flags] of [
  ["by default", []],
  ["with no sandbox", ["--no-sandbox"]],
]) {
  test(`${place}, every way of ending an agent ends its detached children, and nobody else's`, async (t) => {
    const elsewhere = createWorld(t);
    const bystander = await (await addPuppet(t, elsewhere, { flags })).begin(await elsewhere.project());
    const [repo, puppet] = [await newProject(), await addPuppet(t, world, { flags })];
    for (const [name, end] of Object.entries(endings)) {
      const turn = await puppet.begin(repo);
      const child = await detach(t, turn);
      await end(repo, turn.id);
      await Promise.all([child.ended, turn.run.ended]);
      assert.equal((await bystander.shell("true")).status, 0, name);
    }
  });
}

test("a killed engine's checks end with it", async (t) => {
  const hold = await latch(t);
  const repo = await configured(`checks.test = ${quoted(hold.command)}`);
  const { id } = await completedTask(repo, { "b.txt": "" });
  const run = await hold.next();
  await killEngine(repo);
  await run.ended;
  await repo.muster("task", "delete", id);
  assert.equal((await repo.muster("task", "show", id)).checks.state, "stopped");
});

test("after a crash the task shows as interrupted, keeps its work, and resumes its conversation", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world, { resumes: true })];
  const turn = await puppet.begin(repo);
  turn.say("Begun");
  turn.worktree.write({ "b.txt": "b\n" });
  await until("the log", async () => (await repo.run("task", "log", turn.id)).stdout.includes("Begun"));
  await killEngine(repo);

  const { run, attention, counts } = await repo.muster("task", "show", turn.id);
  assert.deepEqual([run.state, attention, counts.files], ["interrupted", "agent", 1]);
  await repo.muster("task", "start", turn.id);
  const next = await puppet.nextTurn();
  assert.ok(next.run.resumed && next.prompt.startsWith("Go on with"), next.prompt);
});

test("a message can interrupt a busy agent, unless it would be refused", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world)];
  const turn = await puppet.begin(repo);
  await repo.refusal("task", "follow-up", turn.id, " ", "--interrupt");
  assert.equal((await turn.shell("true")).status, 0);
  await repo.muster("task", "follow-up", turn.id, "Use the other API", "--interrupt");
  await turn.run.ended;
  assert.match((await puppet.nextTurn()).prompt, /Use the other API/);
});

test("a silent agent is put before the person until it speaks, and is not ended", async (t) => {
  const repo = await configured("limits.silence_seconds = 1");
  const turn = await (await addPuppet(t, world)).begin(repo);
  const { attention, run } = await atRest(world, repo, turn.id);
  assert.deepEqual([attention, run.state, run.silentSince > 0], ["agent", "running", true]);
  assertHas(await turn.finish(repo), { status: "completed", attention: "review" });
});

test("a rate limit shows its wait and goes on by itself, or at once when asked", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world)];
  const first = await puppet.begin(repo);
  first.fail("429 Too Many Requests. Try again in 300ms.");
  (await puppet.nextTurn()).fail("You've hit your usage limit. Try again in 2 hours.");
  const { run, attention, usage } = await until("the long wait", async () => {
    const task = await repo.muster("task", "show", first.id);
    return task.run.resumeAt > Date.now() + 7_000_000 && task;
  });
  assert.deepEqual(
    [run.state, run.problem.code, attention, usage.turns],
    ["queued", "rate_limited", null, 0],
  );

  await repo.muster("task", "start", first.id);
  assertHas((await (await puppet.nextTurn()).finish(repo)).run, { state: "idle", resumeAt: null });
});

test("a turn that ends without completing is no success, and its last words are on the card", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world)];
  const turn = await puppet.begin(repo);
  turn.say("All done!");
  turn.end();
  const { status, run } = await settled(repo, turn.id);
  assert.deepEqual([status, run.state], ["in_progress", "unfinished"]);
  assert.match(run.problem.message, /never connected to the board.*It said: All done!/);
});
