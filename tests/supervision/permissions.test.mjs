import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { gatedWorld } from "../support/gates.mjs";
import { needsSandbox } from "../support/prerequisites.mjs";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertHas } from "../support/tasks.mjs";

const { world, newProject } = gatedWorld();
const inSandbox = await needsSandbox(world);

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
});

test(
  "by default commands and reading need no leave in the sandbox, and other tools do",
  inSandbox,
  async (t) => {
    const repo = await newProject();
    const { turn } = await memberAtWork(t, repo);
    assert.equal(await turn.ask("make test && git commit -am Done"), "allow_once");
    const read = { title: "Read", kind: "read", locations: [{ path: "/usr/include/stdio.h" }] };
    assert.equal(await turn.askFor(read), "allow_once");

    await assertAsks(repo, turn, turn.askToUse("Deploy"));
    const mcpCall = { kind: "execute", rawInput: { command: "ls" } };
    const _meta = { claudeCode: { mcpServer: { name: "cloud" } } };
    await assertAsks(repo, turn, turn.askFor({ title: "mcp__cloud__run", ...mcpCall, _meta }));
  },
);

test("with no sandbox every command asks, whatever the permissions", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world, { flags: ["--no-sandbox"] })];
  for (const permissions of ["edits", "all"]) {
    const turn = await puppet.begin(repo, "Work", "--permissions", permissions);
    await assertAsks(repo, turn, turn.ask("make"));
  }
});

test("a task's own permissions can be cleared, and only by the person", async (t) => {
  const repo = await newProject();
  const { name, turn } = await memberAtWork(t, repo, "--permissions", "ask");
  const { id } = await repo.muster("task", "add", "Next", "--owner", name);
  const set = (permissions) => repo.muster("task", "edit", id, "--permissions", permissions);
  for (const clear of ["inherit", ""]) {
    assertHas(await set("all"), { permissions: "all", ownPermissions: "all" });
    assertHas(await set(clear), { permissions: "ask", ownPermissions: null });
  }
  await repo.muster("member", "edit", name, "--permissions", "edits");
  assertHas(await repo.muster("task", "show", id), { permissions: "edits" });

  await set("ask");
  for (const verb of ["edit", "start"]) {
    const { code } = await turn.worktree.refusal("task", verb, id, "--permissions", "inherit");
    assert.equal(code, "not_permitted");
  }
});

test("with 'ask' edits and commands wait too, and a request that waits holds up no other agent", async (t) => {
  const repo = await newProject();
  const careful = await memberAtWork(t, repo, "--permissions", "ask");
  const answer = edit(careful.turn, "a.txt");
  const other = await memberAtWork(t, repo);
  assert.equal((await other.turn.finish(repo, { "b.txt": "" })).status, "completed");
  await assertAsks(repo, careful.turn, answer);
  await assertAsks(repo, careful.turn, careful.turn.ask("make"));
});

test("with 'all' nothing asks inside the sandbox", inSandbox, async (t) => {
  const { turn } = await memberAtWork(t, await newProject(), "--permissions", "all");
  assert.equal(await turn.askToUse("Deploy"), "allow_once");
});

/** Answers "always" to a command, and gives what the command line said that this would cover. */
async function allowAlways(repo, turn, command) {
  const answer = turn.ask(command);
  await settled(repo, turn.id);
  const { stdout } = await repo.run("permission", "list", turn.id);
  await repo.muster("permission", "allow", turn.id, "--always");
  assert.equal(await answer, "allow_once");
  return stdout;
}

test("'always' is for one member and one subcommand, across restarts, until it is forgotten", async (t) => {
  const repo = await newProject();
  const member = await memberAtWork(t, repo, "--permissions", "ask");
  assert.match(await allowAlways(repo, member.turn, "cargo test retry"), /covers `cargo test` with other/);
  await repo.muster("task", "close", member.turn.id);
  await repo.muster("stop");

  const turn = await member.begin();
  assert.equal(await turn.ask("cargo test --workspace"), "allow_once");
  for (const command of ["cargo test; rm a.txt", "cargo test $(rm a.txt)", "cargo run"])
    await assertAsks(repo, turn, turn.ask(command));
  await assertAsks(repo, turn, turn.askToUse("Run cargo test …"));
  const other = await memberAtWork(t, repo, "--permissions", "ask");
  await assertAsks(repo, other.turn, other.turn.ask("cargo test"));

  const [rule] = (await repo.muster("permission", "rules")).rules;
  assertHas(rule, { member: member.name, rule: "Run cargo test …", prefix: "cargo test" });
  assert.equal((await turn.worktree.refusal("permission", "forget", rule.id)).code, "not_permitted");
  await repo.muster("permission", "forget", rule.id);
  await assertAsks(repo, turn, turn.ask("cargo test"));
});

test("'always' for an interpreter or a chain covers only that exact command", async (t) => {
  const repo = await newProject();
  const { turn } = await memberAtWork(t, repo, "--permissions", "ask");
  for (const command of ["sh build.sh", "cargo test | tail"]) {
    assert.match(await allowAlways(repo, turn, command), /covers only exactly this/);
    assert.equal(await turn.ask(command), "allow_once");
    await assertAsks(repo, turn, turn.ask(`${command} more`));
  }
  await assertAsks(repo, turn, turn.ask("cargo test"));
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
