import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { addPuppet, settled } from "../cli/puppet.mjs";
import { assertHas } from "../cli/support.mjs";
import { gatedWorld } from "../gates/support.mjs";

const { world, newProject } = gatedWorld();
const { problem } = await world.api("GET", "/api/sandbox");

const edit = (turn, path) =>
  turn.askFor({
    title: `Write ${path}`,
    kind: "edit",
    locations: [{ path: `${turn.worktree.path}/${path}` }],
  });

/** Asserts that `answer` waits for the person, and denies it. */
async function assertAsks(repo, turn, answer) {
  assert.equal((await settled(repo, turn.id)).attention, "permission");
  await repo.muster("permission", "deny", turn.id);
  assert.equal(await answer, "reject_once");
}

async function memberAtWork(t, repo, ...flags) {
  const puppet = await addPuppet(t, world);
  await repo.muster("member", "add", puppet.name, "--agent", puppet.name, ...flags);
  const begin = async () => {
    const { id } = await repo.muster("task", "add", "Work", "--owner", puppet.name);
    await repo.muster("task", "start", id);
    return puppet.nextTurn();
  };
  return { name: puppet.name, begin, turn: await begin() };
}

test("by default an edit in the worktree needs no leave, unless it leads out or steers the agent", async (t) => {
  const repo = await newProject();
  const { turn } = await memberAtWork(t, repo);
  assert.equal(await edit(turn, "src/new.txt"), "allow_once");
  symlinkSync(repo.path, `${turn.worktree.path}/out`);
  for (const path of ["../x", "out/a.txt", ".claude/settings.json"])
    await assertAsks(repo, turn, edit(turn, path));
  await assertAsks(repo, turn, turn.ask("make"));
});

test("with 'ask' edits wait too, and a request that waits holds up no other agent", async (t) => {
  const repo = await newProject();
  const careful = await memberAtWork(t, repo, "--permissions", "ask");
  const answer = edit(careful.turn, "a.txt");
  const other = await memberAtWork(t, repo);
  assert.equal((await other.turn.finish(repo, { "b.txt": "" })).status, "completed");
  await assertAsks(repo, careful.turn, answer);
});

test("with 'all' nothing asks inside the sandbox", { skip: problem?.message }, async (t) => {
  const { turn } = await memberAtWork(t, await newProject(), "--permissions", "all");
  assert.equal(await turn.ask("make"), "allow_once");
});

test("'always' is for one member and exactly one command, across restarts, until it is forgotten", async (t) => {
  const repo = await newProject();
  const member = await memberAtWork(t, repo);
  const answer = member.turn.ask("make test");
  await settled(repo, member.turn.id);
  await repo.muster("permission", "allow", member.turn.id, "--always");
  assert.equal(await answer, "allow_once");
  await repo.muster("task", "close", member.turn.id);
  await repo.muster("stop");

  const turn = await member.begin();
  assert.equal(await turn.ask("make test"), "allow_once");
  await assertAsks(repo, turn, turn.ask("make test; rm a.txt"));
  const other = await memberAtWork(t, repo);
  await assertAsks(repo, other.turn, other.turn.ask("make test"));

  const [rule] = (await repo.muster("permission", "rules")).rules;
  assertHas(rule, { member: member.name, rule: "Run make test" });
  assert.equal((await turn.worktree.refusal("permission", "forget", rule.id)).code, "not_permitted");
  await repo.muster("permission", "forget", rule.id);
  await assertAsks(repo, turn, turn.ask("make test"));
});

for (const [place, flags] of [
  ["by default", []],
  ["with no sandbox", ["--no-sandbox"]],
]) {
  test(`${place}, nothing is edited or completed until the person approves the plan`, async (t) => {
    const [repo, puppet] = [await newProject(), await addPuppet(t, world, { flags })];
    const propose = async (turn, text) => {
      await (await turn.board()).call("task_add_comment", { taskId: turn.id, text });
      turn.end();
      return settled(repo, turn.id);
    };
    const turn = await puppet.begin(repo, "Work", "--plan-first");
    assert.match(turn.prompt, /Edit nothing yet/);
    assert.equal(await edit(turn, "a.txt"), "reject_once");
    await turn.shell("echo early > b.txt");
    assert.match(
      await (await turn.board()).refusal("task_complete", { taskId: turn.id }),
      /not approved your plan/,
    );
    assert.equal((await turn.worktree.refusal("task", "approve-plan", turn.id)).code, "not_permitted");
    assertHas(await propose(turn, "Rewrite it all"), { plan: "proposed", attention: "plan" });
    assert.equal(turn.worktree.exists("b.txt"), false);

    await repo.muster("task", "follow-up", turn.id, "Smaller, please");
    await propose(await puppet.nextTurn(), "Add one file");
    await repo.muster("task", "approve-plan", turn.id);
    const work = await puppet.nextTurn();
    assert.match(work.prompt, /approved this plan\n\nAdd one file/);
    assert.equal((await work.shell("echo now > b.txt")).status, 0);
    assert.equal((await work.finish(repo)).counts.files, 1);
  });
}
