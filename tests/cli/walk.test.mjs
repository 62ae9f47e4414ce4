// A whole review in the terminal: `muster review ID`, and what an approval says that it will do.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, decide, decisions, numbered, sharedWorld } from "../support/tasks.mjs";

const { newProject } = sharedWorld();

const THREE_EDITS = { "a.txt": numbered({ 3: "three", 15: "fifteen", 27: "twenty-seven" }) };

async function walk(repo, id, ...answers) {
  const { status, stdout, stderr } = await repo.runAnswering(answers, "review", id);
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

test("a walk decides each hunk and ends in a merge of what was accepted", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, THREE_EDITS);
  const said = await walk(repo, id, "a", "w Keep the number", "a", "M");
  assert.match(said, /\+ three.*\(1\/3\).*\+ fifteen.*\(2\/3\).*Reverts 1 rejected hunk/s);
  assert.equal(repo.read("a.txt"), numbered({ 3: "three", 27: "twenty-seven" }));
});

test("a walk that is left keeps its decisions, and the next one has only the rest", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, THREE_EDITS);
  await walk(repo, id, "r", "u", "a", "c Why in words?");
  assert.deepEqual(await decisions(repo, id), {
    three: "accepted",
    fifteen: "pending",
    "twenty-seven": "pending",
  });
  const [comment] = (await repo.muster("task", "show", id)).comments;
  assertHas(comment, { text: "Why in words?", file: "a.txt", line: 15 });

  const said = await walk(repo, id, "F", "R Answer my question");
  assert.match(said, /\(1\/2\)/);
  assert.doesNotMatch(said, /\+ three/);
  assert.equal((await repo.muster("task", "show", id)).column, "needsFix");
});

test("an approval in mid-walk says what has not been read, and asks again", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, THREE_EDITS);
  assert.match(await walk(repo, id, "a", "A", "q"), /Lets in 2 hunks that you haven't read/);
  assert.equal((await repo.muster("task", "show", id)).column, "completed");
});

test("with one line of a hunk rejected, the approval says that the others stay, and they do", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": numbered({ 5: "line 5\none\ntwo\nthree" }) });
  await decide(repo, id, "reject", "two", "--lines", "+7");
  assertHas(await repo.muster("review", "approve", id, "--preview"), {
    label: "Approve the rest",
    consequences: [
      "Reverts 1 rejected line, and keeps the other lines of the same hunk.",
      "The task is then ready to merge into main.",
    ],
    isSurprising: false,
  });
  assert.equal((await repo.muster("task", "show", id)).column, "completed");
  await walk(repo, id, "M");
  assert.equal(repo.read("a.txt"), numbered({ 5: "line 5\none\nthree" }));
});
