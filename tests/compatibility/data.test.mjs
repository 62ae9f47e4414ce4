// A release's data folder opens whole, and the work in it can be carried on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { settled } from "../support/puppet.mjs";
import { assertHas, decide, decisions, land, numbered } from "../support/tasks.mjs";
import { FIX } from "../support/workflow-sample.mjs";
import { assertOutcome, report } from "../support/workflows.mjs";
import { ADD_TODO, openBoard, TASK } from "./support/board.mjs";
import { assertKept, takeReadings } from "./support/readings.mjs";
import { readRecord, releaseFolder, releaseNames } from "./support/release.mjs";

for (const name of releaseNames()) {
  const release = releaseFolder(name);

  test(`the data folder of ${name} opens with nothing lost or changed`, async (t) => {
    const { world, repo } = await openBoard(t, release);
    assertKept(await takeReadings(world), readRecord(release, "readings"), "readings");
    const [{ path }] = (await repo.muster("task", "show", TASK.todo)).attachments;
    assert.equal(world.read(path), "An outline\n");
    assert.equal((await repo.muster(...ADD_TODO)).id, TASK.todo);
  });

  test(`each task of ${name} is in the section of the board that its card names`, async (t) => {
    const { world } = await openBoard(t, release);
    const { total, sections, cards } = await world.api(
      "GET",
      "/api/projects/1/board?merged=30&closed=30&deleted=30",
    );
    assert.equal(cards.length, total);
    for (const { id, status, mergedCommit, closed, column } of cards) {
      const ending =
        (status === "deleted" && "deleted") || (mergedCommit && "merged") || (closed && "closed");
      assert.equal(sections.find(({ tasks }) => tasks.includes(id)).section, ending || column, `#${id}`);
    }
  });

  test(`the revisions of ${name} outlive gc, and git pushes nothing that was rejected then`, async (t) => {
    const { world, repo } = await openBoard(t, release);
    await repo.muster("task", "list");
    const refs = repo.git("for-each-ref", "--format=%(refname)").split("\n");
    assert.doesNotMatch(repo.git("log", "--patch", ...refs), /^\+unwanted/m);
    repo.git("reflog", "expire", "--expire=now", "--all");
    repo.git("gc", "--quiet", "--prune=now");
    await world.muster("stop");
    assertKept(await takeReadings(world), readRecord(release, "readings"), "readings");
  });

  test(`reviews begun with ${name} are finished and merged, with its commands still trusted`, async (t) => {
    const { repo } = await openBoard(t, release);
    await decide(repo, TASK.review, "accept", "twenty-seven");
    await repo.muster("review", "approve", TASK.review);
    await repo.muster("merge", TASK.review, "--resolve-threads");
    assert.equal(repo.read("a.txt"), numbered({ 3: "three", 27: "twenty-seven" }));
    const { jobs } = await repo.muster("job", "list", TASK.review);
    assert.ok(jobs.some(({ kind, place, state }) => [kind, place, state].join() === "check,merge,passed"));

    await repo.muster("merge", TASK.approved);
    await repo.muster("undo", TASK.needsFix);
    assert.deepEqual(await decisions(repo, TASK.needsFix), { kept: "accepted", unwanted: "rejected" });
    await repo.muster("task", "complete", TASK.inProgress);
    await repo.muster("task", "restore", TASK.deleted);
    for (const id of [TASK.needsFix, TASK.inProgress, TASK.deleted]) await land(repo, id);
    const merged = ["AUTHORS", "kept.txt", "committed.txt", "loose.txt", "notes.txt"];
    assert.deepEqual(
      [...merged, "unwanted.txt"].filter((path) => repo.exists(path)),
      merged,
    );
    assert.equal(repo.git("status", "--porcelain"), "");
    repo.git("fsck", "--no-dangling");
  });

  test(`a task that the person sent back under ${name} returns to them, and a closed one reopens`, async (t) => {
    const { repo } = await openBoard(t, release);
    const { worktree } = await repo.muster("task", "show", TASK.needsFix);
    repo.at(worktree).write({ "more.txt": "More\n" });
    const task = await repo.muster("review", "request", TASK.needsFix, "--wait");
    assertHas(task, { column: "review", approvedBy: ["reviewer"] });
    assert.match(task.waitsForPerson, /you sent it back/);
    assertHas(await repo.muster("task", "reopen", TASK.closed), { closed: false });
  });

  test(`an agent resumes its conversation of ${name}, and its rule covers what it did`, async (t) => {
    const { repo, hold } = await openBoard(t, release);
    const next = hold("owner");
    await repo.muster("task", "follow-up", TASK.unfinished, "Go on.");
    const turn = await next;
    assert.deepEqual([turn.run.resumed, turn.worktree.read("half.txt")], [true, "Half done\n"]);
    assert.equal(await turn.ask("cargo test"), "allow_once");

    const [{ prefix }] = readRecord(release, "readings")["/rules"].rules;
    const answer = turn.ask("cargo test --workspace");
    if (!prefix) {
      assertHas(await settled(repo, turn.id), { attention: "permission" });
      await repo.muster("permission", "deny", turn.id);
    }
    assert.equal(await answer, prefix ? "allow_once" : "reject_once");
    assertHas(await turn.finish(repo), { status: "completed" });
  });

  test(`a goal planned with ${name} is carried out by its team`, async (t) => {
    const { repo } = await openBoard(t, release);
    await repo.muster("goal", "start", 1, "--wait");
    for (const id of [TASK.first, TASK.second]) {
      assertHas(await repo.muster("review", "request", id, "--wait"), { approvedBy: ["reviewer"] });
      await repo.muster("merge", id);
      await repo.muster("goal", "show", 1, "--wait");
      assert.equal(repo.read(`task-${id}.txt`), "Done\n");
    }
    assertHas(await repo.muster("goal", "show", 1), { state: "done" });
  });

  test(`a workflow run blocked under ${name} goes on from its journal, and passes`, async (t) => {
    const { repo, hold } = await openBoard(t, release);
    const next = hold("step");
    await repo.muster("workflow", "answer", 1, "retry");
    const turn = await next;
    assert.equal(turn.env.MUSTER_STEP, "implement");
    assert.match(turn.prompt, /It subtracts where it should add/);
    await report(turn, { writes: FIX });
    assertOutcome(await repo.muster("workflow", "show", 1, "--wait"), "passed");
    await repo.muster("diff", TASK.inWorkflow);
    await land(repo, TASK.inWorkflow);
    assert.equal(repo.read("add.sh"), FIX["add.sh"]);
  });
}
