// The data folder's disk fills while an agent, a check or a merge is under way.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { latch, quoted } from "../support/gates.mjs";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertHas } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { confinedWorld, needsNamespace } from "./namespace.mjs";
import { assertExplained, FULL } from "./support.mjs";

test("a turn that ends on a full disk doesn't leave its task running for ever", needsNamespace, async (t) => {
  const { world, view, smallDisk } = await confinedWorld(t);
  const disk = smallDisk(world.musterHome);
  const repo = await world.project();
  const puppet = await addPuppet(t, world, { flags: ["--no-sandbox"] });
  const turn = await puppet.begin(repo);
  view(turn.worktree).write({ "work.txt": "work\n" });

  disk.fill();
  assert.match(await turn.refusal("task_add_comment", { taskId: turn.id, text: "Done." }), FULL);
  turn.say("word ".repeat(5_000));
  turn.fail("No room");
  await turn.run.ended;
  await assertExplained(repo, ["comment", turn.id, "Still full"], FULL);

  disk.free();
  await repo.muster("comment", turn.id, "There is room again");
  await until(
    "the run to end",
    async () => (await repo.muster("task", "show", turn.id)).run.state !== "running",
    15_000,
  );
  await repo.muster("task", "follow-up", turn.id, "Go on");
  const next = await puppet.nextTurn();
  next.say("Back at work");
  await next.handIn();
  next.end();
  assertHas(await settled(repo, turn.id), { column: "completed" });
  assertHas((await repo.hunks(turn.id))[0], { added: "work\n" });
  assert.match((await repo.run("task", "log", turn.id)).stdout, /Back at work/);
});

for (const during of ["checks", "a merge"]) {
  test(`a disk that fills during ${during} leaves the task able to merge`, needsNamespace, async (t) => {
    const { world, view, smallDisk } = await confinedWorld(t);
    const disk = smallDisk(world.musterHome);
    const check = await latch(t);
    const toml = `[checks]\ntest = ${quoted(`[ ! -e hold ] || ${check.command}`)}\n`;
    const repo = await world.project({ "muster.toml": toml });
    await repo.muster("project", "trust");
    const { id, worktree } = await repo.manualTask();
    view(worktree).write({ [during === "checks" ? "hold" : "other"]: "", "work.txt": "work\n" });
    await repo.muster("task", "complete", id);
    if (during === "a merge") {
      await repo.muster("review", "approve", id);
      repo.commit("Hold the checks", { hold: "" });
      // It answers only when the merge is over, one way or the other.
      void repo.run("merge", id);
    }

    const running = await check.next();
    disk.fill();
    running.release();
    // The end of the checks can't be stored, so nothing tells of it.
    await pause(1_000);
    disk.free();

    void (async () => {
      for (;;) (await check.next()).release();
    })();
    const { url } = await world.muster("status");
    const token = view({ path: world.musterHome }).read("token").trim();
    const headers = { authorization: `Bearer ${token}` };
    const atRest = fetch(`${url}/api/projects/1/tasks/1/wait`, {
      headers,
      signal: AbortSignal.timeout(15_000),
    });
    await assert.doesNotReject(atRest, "the task comes to rest");
    if (during === "checks") await repo.muster("review", "approve", id);
    if (!(await repo.muster("task", "show", id)).mergedCommit) await repo.muster("merge", id);
    assert.equal(repo.read("work.txt"), "work\n");
    assert.equal(repo.git("log", "--format=%h", "--", "work.txt").split("\n").length, 1);
  });
}
