// A machine with no sandbox runs nothing, until the person has said once that it may.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkedTask, script } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { createWorld } from "../support/world.mjs";

/** The stand-in fails as bubblewrap does under AppArmor. */
async function brokenWorld(t) {
  const world = createWorld(t);
  script(world, "bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
  world.env.PATH = `${world.path}/bin:${world.env.PATH}`;
  if (world.exists("data/sandbox-optional")) world.write({ "data/sandbox-optional": null });
  const repo = await world.project({ "muster.toml": `checks.test = 'touch ${world.path}/ran'` });
  await repo.muster("project", "trust");
  return { world, repo };
}

test("no agent starts and no check runs, and the refusal has the cause and the way on", async (t) => {
  const { world, repo } = await brokenWorld(t);
  const puppet = await addPuppet(t, world);
  const { id } = await repo.muster("task", "add", "Work");
  const refusal = await repo.refusal("task", "start", id, "--agent", puppet.name);
  assert.equal(refusal.code, "no_sandbox");
  assert.match(refusal.message, /uid map: Permission denied|it needs Linux/);
  assert.match(refusal.hint, /muster sandbox optional/);

  const { card } = await checkedTask(repo, { "b.txt": "" });
  assert.equal(card.checks.problem.code, "no_sandbox");
  assert.deepEqual([puppet.runs.length, world.exists("ran")], [0, false]);
});

test("said once, it holds after a restart, and 'all' then allows no more than edits", async (t) => {
  const { world, repo } = await brokenWorld(t);
  await world.muster("sandbox", "optional");
  await world.muster("stop");
  const puppet = await addPuppet(t, world);
  const turn = await puppet.begin(repo, "Work", "--permissions", "all");
  turn.ask("make");
  const { run } = await world.api("GET", `/api/projects/1/tasks/${turn.id}/wait`);
  assert.deepEqual([run.sandboxed, run.permissions[0].title], [false, "make"]);
  assert.equal((await turn.worktree.refusal("sandbox", "required")).code, "not_permitted");

  await world.muster("sandbox", "required");
  const { id } = await repo.muster("task", "add", "More");
  assert.equal((await repo.refusal("task", "start", id, "--agent", puppet.name)).code, "no_sandbox");
});

test("once it is mended, the next try finds it with no restart", async (t) => {
  const { world } = await brokenWorld(t);
  assert.match((await world.muster("sandbox", "show")).problem.message, /uid map|Linux/);
  world.write({ "bin/bwrap": null });
  assert.doesNotMatch((await world.muster("sandbox", "show")).problem?.message ?? "", /setting up uid map/);
});
