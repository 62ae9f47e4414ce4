// What befalls every runner: a link that drops or falls silent, and an engine that goes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inTime } from "../support/runners/far-puppet.mjs";
import { until } from "../support/until.mjs";

/** Causes `fault` during a turn, and takes the task to its completion. Gives the `problem` and the turn that `followed`. */
export async function survive(s, fault, mend) {
  const turn = await s.begin();
  const { id } = turn;
  turn.say("Beginning");
  const straysEnd = await s.strays(turn);
  await turn.write({ "early.txt": "before the fault\n" });
  await turn.sh("git add early.txt && git commit --quiet --message Early && echo loose > loose.txt");
  await turn.sync();

  const [problem] = await Promise.all([s.lost(id), fault()]);
  // The far side has to notice by itself, since nothing may reach it yet.
  await inTime("the agent to end", turn.run.ended);
  await straysEnd();
  await mend?.();

  const followed = await s.nextTurn(id);
  assert.equal(
    await followed.sh("git log -1 --format=%s; cat early.txt loose.txt"),
    "Early\nbefore the fault\nloose\n",
  );
  const { status, run } = await followed.finish(s.repo, { "late.txt": "after it\n" });
  assert.deepEqual([status, run.problem], ["completed", null]);
  assert.deepEqual((await s.repo.hunks(id)).map(({ path }) => path).sort(), [
    "early.txt",
    "late.txt",
    "loose.txt",
  ]);
  return { problem, followed };
}

export function testFaults({ world, bed, stage }) {
  test("after a dropped connection the turn goes on with its files", async (t) => {
    await survive(await stage(t), bed.drop);
  });

  test("both sides notice a silent link, and the turn goes on once it is back", async (t) => {
    await survive(await stage(t), bed.cut, bed.mend);
  });

  test("when the engine is killed the far side ends by itself, and the next engine goes on", async (t) => {
    const s = await stage(t);
    const turn = await s.begin();
    const { id } = turn;
    const straysEnd = await s.strays(turn);
    await turn.write({ "b.txt": "kept\n" });
    await turn.sync();

    await world.crash();
    await straysEnd();
    await s.nothingLeft(bed.running);
    assert.equal((await world.muster("status")).running, false);

    assert.equal((await s.task(id)).run.state, "interrupted");
    await s.nothingLeft();
    await s.repo.muster("task", "follow-up", id, "Go on");
    assert.equal(await (await s.nextTurn(id)).read("b.txt"), "kept\n");
  });

  test("stopping the engine leaves nothing on the runner", async (t) => {
    const s = await stage(t);
    const straysEnd = await s.strays(await s.begin());
    await world.muster("stop");
    await until("the engine to end", async () => !(await world.muster("status")).running);
    await straysEnd();
    await s.nothingLeft();
  });
}

/** For the runners that take an image. */
export function testMissingImage({ bed, stage }) {
  test("a missing image fails the turn, and the doctor names it", async (t) => {
    const s = await stage(t, { place: bed.withMissingImage });
    assert.match((await s.unusable()).message, /muster-missing/);
    assert.match((await s.health()).problem.message, /muster-missing/);
  });
}
