import assert from "node:assert/strict";
import { test } from "node:test";
import { gatedWorld } from "../support/gates.mjs";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertHas } from "../support/tasks.mjs";

const { world, newProject } = gatedWorld();

test("attachments reach the agent once: images as images, and the rest as files that it can read", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world, { resumes: true })];
  world.write({ "shot 1.png": "pixels", "trace.txt": "the trace" });
  assert.equal((await repo.refusal("task", "add", "Work", "--attach", "nowhere")).code, "invalid_input");
  const { id } = await repo.muster("task", "add", "Work", "--attach", "../shot 1.png");
  assert.equal(id, 1);
  await repo.muster("task", "start", id, "--agent", puppet.name);
  const first = await puppet.nextTurn();
  assert.deepEqual(first.blocks.slice(1), [{ type: "image", mimeType: "image/png", data: btoa("pixels") }]);
  await first.finish(repo);

  await repo.muster("task", "follow-up", id, "It still fails", "--attach", "../trace.txt");
  const second = await puppet.nextTurn();
  const [link, ...rest] = second.blocks.slice(1);
  assert.deepEqual([link.name, rest], ["trace.txt", []]);
  assert.equal((await second.shell(`cat ${new URL(link.uri).pathname}`)).output, "the trace");
  const { attachments, comments } = await repo.muster("task", "show", id);
  assert.deepEqual(
    attachments.map(({ name, comment }) => [name, comment]),
    [
      ["shot-1.png", null],
      ["trace.txt", comments.at(-1).id],
    ],
  );
});

test("a slash command reaches the agent as it was typed, in a turn of its own, and reopens nothing", async (t) => {
  const [repo, puppet] = [await newProject(), await addPuppet(t, world, { resumes: true })];
  const turn = await puppet.begin(repo);
  const availableCommands = [{ name: "compact", description: "Shorten", input: { hint: "what to keep" } }];
  turn.update({ sessionUpdate: "available_commands_update", availableCommands });
  const { id, commands } = await turn.finish(repo);
  assert.deepEqual(commands, [{ name: "compact", description: "Shorten", hint: "what to keep" }]);

  await repo.muster("task", "follow-up", id, "/compact the plan");
  const command = await puppet.nextTurn();
  assert.deepEqual(
    [command.prompt, (await repo.muster("task", "show", id)).status],
    ["/compact the plan", "completed"],
  );
  await repo.muster("task", "follow-up", id, "/etc/hosts is wrong");
  await repo.muster("task", "follow-up", id, "/compact");
  command.end();
  const message = await puppet.nextTurn();
  assert.match(message.prompt, /^## A message from the person\n\n\/etc\/hosts is wrong\n\nWhen/);
  message.end();
  assert.equal((await puppet.nextTurn()).prompt, "/compact");
});

test("a task handed over midway keeps its files, and the newcomer is told all that was said", async (t) => {
  const [repo, first, second] = [await newProject(), await addPuppet(t, world), await addPuppet(t, world)];
  const { id } = await (await first.begin(repo, "Add retries")).finish(repo, { "b.txt": "b\n" });
  await repo.muster("task", "follow-up", id, "Three at most");
  const busy = await first.nextTurn();
  assert.equal((await repo.refusal("task", "hand-over", id, "--agent", "nobody")).code, "unknown_agent");
  assert.equal((await busy.shell("true")).status, 0);

  await repo.muster("task", "hand-over", id, "--agent", second.name, "-m", "It was stuck");
  await busy.run.ended;
  const turn = await second.nextTurn();
  assert.match(turn.prompt, /Add retries.*Work on it has begun.*Three at most.*It was stuck/s);
  assert.equal(turn.worktree.read("b.txt"), "b\n");
  await turn.finish(repo);
  assertHas(await settled(repo, id), { agent: second.name, status: "completed" });
});
