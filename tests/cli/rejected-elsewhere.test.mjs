// Lines that the person has rejected in another task.

import assert from "node:assert/strict";
import { test } from "node:test";
import { completedTask, decide, numbered, sharedWorld } from "../support/tasks.mjs";
import { hunkAdding, teamWorld } from "../support/team.mjs";

const { newProject } = sharedWorld();
const { newTeam } = teamWorld();
const TODO = "// TODO: handle errors";

const marks = async (repo, id) => (await repo.hunks(id)).flatMap((hunk) => hunk.rejectedElsewhere ?? []);
const markedLines = async (repo, id) => (await marks(repo, id)).map(({ line }) => line);

test("a rejected line is marked in later tasks, with its task and reason, and a brace is not", async () => {
  const repo = await newProject();
  const first = await completedTask(repo, { "a.txt": numbered({ 3: `${TODO}\n}` }) }, "Retry uploads");
  await decide(repo, first.id, "reject", TODO, "-m", "Never leave TODO comments here");
  assert.deepEqual(await marks(repo, first.id), []);
  await repo.muster("review", "approve", first.id);

  const files = { "b.js": `start();\n\t${TODO}\r\nfinish();\n}\n\n` };
  const { id } = await completedTask(repo, files);
  assert.deepEqual(await marks(repo, id), [
    {
      line: 2,
      lastLine: 2,
      task: first.id,
      title: "Retry uploads",
      reason: "Never leave TODO comments here",
    },
  ]);
  const { stdout } = await repo.run("diff", id);
  assert.match(stdout, /You rejected line 2 in #1 +Retry uploads\n +Never leave TODO comments here\n/);

  const other = await newProject();
  assert.deepEqual(await marks(other, (await completedTask(other, files)).id), []);
});

test("a rejection that is undone, reset or accepted after all no longer counts", async () => {
  const repo = await newProject();
  const first = await completedTask(repo, { "a.js": `${TODO}\n` });
  const { id } = await completedTask(repo, { "b.js": `${TODO}\n` });
  await decide(repo, first.id, "reject", TODO);
  await repo.muster("undo", first.id);
  assert.deepEqual(await marks(repo, id), []);
  await repo.muster("redo", first.id);
  assert.equal((await marks(repo, id))[0].reason, null);

  for (const verb of ["reset", "accept"]) {
    await decide(repo, first.id, verb, TODO);
    assert.deepEqual(await marks(repo, id), [], verb);
    await repo.muster("undo", first.id);
    assert.deepEqual(await markedLines(repo, id), [1], verb);
  }
});

test("of a partly rejected hunk only the rejected lines count", async () => {
  const repo = await newProject();
  const text = `start();\n${TODO}\nfinish();\n`;
  const first = await completedTask(repo, { "a.js": text });
  await decide(repo, first.id, "reject", TODO, "--lines", "2");
  await repo.muster("review", "approve", first.id);
  assert.deepEqual(await markedLines(repo, (await completedTask(repo, { "b.js": text })).id), [2]);
});

test("an agent's rejection is not taken for the person's", async (t) => {
  const team = await newTeam(t, { ann: {}, critic: { role: "reviewer" } });
  await team.completed("ann", { "a.js": `${TODO}\n` });
  await team.repo.muster("review", "request", 1);
  const critic = await team.turn("critic", "reviewer");
  const hunkIds = [hunkAdding(critic.prompt, TODO)];
  await critic.call("review_decide", { taskId: 1, hunkIds, decision: "rejected", reason: "No" });
  const { id } = await completedTask(team.repo, { "b.js": `${TODO}\n` });
  assert.deepEqual(await marks(team.repo, id), []);
});
