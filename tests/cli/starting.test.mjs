// Starting several tasks, starting one with its files, and waiting for them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

test("several tasks start with one command, and a mistyped id starts none", async () => {
  const repo = await newProject();
  for (const title of ["One", "Two"]) await repo.muster("task", "add", title);
  await repo.refusal("task", "start", 1, 2, 33, "--manual");
  assert.equal((await repo.muster("task", "show", 1)).column, "todo");

  const { tasks } = await repo.muster("task", "start", 1, 2, "--manual");
  assert.deepEqual(
    tasks.map(({ column }) => column),
    ["inProgress", "inProgress"],
  );
});

test("a task that is started as it is added has its files in the first prompt, and can be waited for", async (t) => {
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  world.write({ "notes.txt": "Notes\n" });
  const notes = `${world.path}/notes.txt`;
  await repo.muster("task", "add", "Read", "--agent", puppet.name, "--attach", notes, "--start");
  const turn = await puppet.nextTurn();
  assert.match(turn.prompt, /notes\.txt/);

  const waited = repo.muster("task", "wait", 1);
  await turn.handIn({ "b.txt": "b\n" });
  turn.end();
  assert.equal((await waited).column, "completed");
});

test("adding an agent under a name that is taken says how to get the earlier one back", async () => {
  await world.muster("agent", "add", "mine", "--env", "KEY", "--", "/bin/echo", "two words");
  const { stdout } = await world.run("agent", "add", "mine", "--", "/bin/true");
  assert.match(stdout, /replaces the earlier agent mine/);
  assert.match(stdout, /muster agent add mine '?--env=KEY'? -- \/bin\/echo 'two words'/);
});
