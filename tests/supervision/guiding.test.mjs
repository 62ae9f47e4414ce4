// What passes between the owner and the person over a diff: the tour, questions, and the person's edits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gatedWorld } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject } = gatedWorld();

async function handedIn(t) {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world)];
  const { id } = await (await puppet.begin(repo)).finish(repo, { "new.txt": "retries = 3\n" });
  const ask = (...flags) =>
    repo.muster("comment", id, "Why three?", "--file", "new.txt", "--line", 1, "--ask", ...flags);
  return { repo, puppet, id, ask };
}

const lastComment = async (repo, id) => (await repo.muster("task", "show", id)).comments.at(-1);

test("a tour orders the diff, with what it leaves out first, and folds nothing", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world)];
  const turn = await puppet.begin(repo);
  assert.match(turn.prompt, /task_tour/);
  turn.worktree.write({ "one.txt": "1\n", "two.txt": "2\n", "unsaid.txt": "3\n" });
  const [one] = (await turn.call("task_diff", { taskId: turn.id })).files[0].hunks;
  const tour = (...chapters) => ({ taskId: turn.id, chapters });
  const chapter = (title, parts) => ({ title, reason: "It is needed", ...parts });
  assert.match(
    JSON.stringify(await turn.refusal("task_tour", tour(chapter("Lost", { files: ["no.txt"] })))),
    /no\.txt/,
  );
  await turn.call(
    "task_tour",
    tour(chapter("Second file", { files: ["two.txt"] }), chapter("First", { hunks: [one.id] })),
  );
  await turn.finish(repo);

  const { reading, tour: shown } = await repo.muster("diff", turn.id, "--aids");
  assert.deepEqual(reading, { order: ["unsaid.txt", "two.txt", "one.txt"], changedLines: 3, linesToRead: 3 });
  assert.deepEqual(
    shown.notMentioned.map(({ path }) => path),
    ["unsaid.txt"],
  );

  turn.worktree.write({ "two.txt": "edited\n" });
  assert.match((await repo.run("diff", turn.id, "--aids")).stdout, /Not mentioned\n.*two\.txt.*1\. First/s);
});

test("a question is answered in its thread, by a turn that can't write and changes no state", async (t) => {
  const { repo, puppet, id, ask } = await handedIn(t);
  await repo.muster("review", "approve", id);
  const before = await repo.muster("task", "show", id);

  const answered = ask("--wait");
  const turn = await puppet.nextTurn();
  assert.match(turn.prompt, /\+retries = 3.*Why three\?/s);
  assert.deepEqual(turn.run.mcpServers, []);
  assert.equal((await turn.shell("cat new.txt")).output, "retries = 3\n");
  await turn.shell("echo edited > new.txt");
  assert.equal(await turn.askFor({ title: "Edit new.txt", kind: "edit" }), "reject_once");
  assert.notEqual((await turn.worktree.run("task", "list")).status, 0);
  turn.say("A fourth would pass the timeout.");
  turn.end();

  assertHas(await answered, {
    author: puppet.name,
    text: "A fourth would pass the timeout.",
    file: "new.txt",
  });
  const { status, reviewState, revision, run, attention } = before;
  assertHas(await repo.muster("task", "show", id), { status, reviewState, revision, run, attention });
  assert.equal(world.at(before.worktree).read("new.txt"), "retries = 3\n");
});

test("a question outlasts a restart, says so when it gets no answer, and can be stopped", async (t) => {
  const { repo, puppet, id, ask } = await handedIn(t);
  await ask();
  await puppet.nextTurn();
  await world.muster("stop");
  assert.equal((await lastComment(repo, id)).awaitsAnswer, true);
  (await puppet.nextTurn()).fail("out of luck");
  await until("the failure", async () => (await lastComment(repo, id)).author === "muster");
  assert.match((await lastComment(repo, id)).text, /There is no answer.*out of luck/s);

  await ask();
  const stopped = await puppet.nextTurn();
  await repo.muster("task", "stop", id);
  await stopped.run.ended;
  assertHas(await lastComment(repo, id), { author: "user", awaitsAnswer: undefined });
});

test("the owner is told of the person's edit, and not of one that was undone", async (t) => {
  const { repo, puppet, id } = await handedIn(t);
  const edit = async (text) => repo.muster("hunk", "edit", id, (await repo.hunks(id))[0].id, "--text", text);
  await edit("retries = 4");
  await repo.muster("undo", id);
  await edit("retries = 5");
  await repo.muster("task", "follow-up", id, "Add a test");
  const turn = await puppet.nextTurn();
  assert.match(turn.prompt, /The person has edited `new\.txt`.*-retries = 3\n\+retries = 5/s);
  assert.doesNotMatch(turn.prompt, /retries = 4/);
  assert.equal(
    (await repo.refusal("hunk", "edit", id, (await repo.hunks(id))[0].id, "--text", "6")).code,
    "agent_busy",
  );
  await turn.finish(repo);
});
