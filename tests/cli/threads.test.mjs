import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, decide, numbered, rebase, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

const comments = async (repo, id) => (await repo.muster("task", "show", id)).comments;

test("a thread follows its code through edits above it, a rebase and a rename", async () => {
  const repo = await newProject();
  const work = numbered({ 20: "one\ntwo" });
  const { id, worktree } = await completedTask(repo, { "a.txt": work });
  await repo.muster("comment", id, "Why?", "--file", "a.txt", "--line", 20, "--end-line", 21);
  const isAt = async (file, line) =>
    assertHas((await comments(repo, id))[0], { file, line, endLine: line + 1 });

  repo.commit("Upstream", { "a.txt": `up\n${numbered()}` });
  rebase(worktree);
  await isAt("a.txt", 21);
  worktree.write({ "a.txt": `up\nmore\nlines\n${work}` });
  await isAt("a.txt", 23);
  worktree.git("mv", "a.txt", "moved.txt");
  await isAt("moved.txt", 23);
  assertHas((await comments(repo, id))[0].original, { file: "a.txt", line: 20, code: "one\ntwo\n" });
});

test("a thread whose code is gone falls back to the file, then the task, and returns with the code", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, { "b.txt": numbered() });
  await repo.muster("comment", id, "Why?", "--file", "b.txt", "--line", 10);
  for (const [content, place, shown] of [
    [numbered({ 10: null }), { file: "b.txt", line: null }, /b\.txt \(the code is gone\)/],
    [null, { file: null, line: null }, /b\.txt \(the file is gone\)/],
    [numbered({ 1: null }), { file: "b.txt", line: 9 }, /b\.txt:9/],
  ]) {
    worktree.write({ "b.txt": content });
    assertHas((await comments(repo, id))[0], { text: "Why?", ...place });
    assert.match((await repo.run("task", "show", id)).stdout, shown);
  }
});

test("a thread on removed code counts lines in the file as it was", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": null });
  const comment = await repo.muster("comment", id, "Needed", "--file", "a.txt", "--line", 30, "--old");
  assertHas(comment, { file: "a.txt", line: 30, side: "old" });
  assert.equal(comment.original.code, "line 30\n");
});

test("replies share their thread's place and state, and stay within their task", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const first = await repo.muster("comment", id, "Why?", "--file", "b.txt", "--line", 1);
  const reply = await repo.muster("comment", id, "Because", "--reply-to", first.id);
  const nested = await repo.muster("comment", id, "I see", "--reply-to", reply.id);
  assertHas(nested, { replyTo: first.id, file: "b.txt", line: 1 });
  await repo.muster("thread", "resolve", id, reply.id);
  assert.deepEqual(
    (await comments(repo, id)).map(({ resolved }) => resolved),
    [true, true, true],
  );

  const other = await repo.muster("task", "add", "Another");
  assert.equal(
    (await repo.refusal("comment", other.id, "Hm", "--reply-to", first.id)).code,
    "unknown_comment",
  );
  assert.equal((await repo.refusal("thread", "reopen", other.id, first.id)).code, "unknown_comment");
});

test("a draft survives a restart", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "A task");
  const route = `/api/projects/${repo.project.id}/tasks/1/drafts`;
  const draft = { key: "a.txt:3", text: "Half a thou" };
  await world.api("PUT", route, draft);
  await world.muster("stop");
  assert.deepEqual(await world.api("GET", route), { drafts: [draft] });
});

test("the owner is told the message, each rejection's reason, and the open threads with their code", async (t) => {
  const repo = await newProject();
  const agent = await addPuppet(t, world);
  const first = await agent.begin(repo);
  const { id } = await first.finish(repo, { "a.txt": numbered({ 3: "retry(forever)", 20: "sleep(60)" }) });
  await decide(repo, id, "reject", "sleep(60)", "-m", "A minute is too long");
  const open = await repo.muster("comment", id, "Is there a limit?", "--file", "a.txt", "--line", 3);
  await repo.muster("comment", id, "Five would do", "--reply-to", open.id);
  const settled = await repo.muster("comment", id, "Never mind this", "--file", "a.txt", "--line", 1);
  await repo.muster("thread", "resolve", id, settled.id);
  await repo.muster("review", "request-changes", id, "-m", "Nearly there");

  const second = await agent.nextTurn();
  const told = [
    "Nearly there",
    "sleep(60)",
    "A minute is too long",
    "retry(forever)",
    "Is there a limit?",
    "Five would do",
  ];
  for (const text of told) assert.ok(second.prompt.includes(text), `${text} is not in:\n${second.prompt}`);
  assert.doesNotMatch(second.prompt, /Never mind this/);
  assert.equal(second.worktree.read("a.txt"), numbered({ 3: "retry(forever)" }));

  const board = await second.board();
  await board.call("task_add_comment", { taskId: id, text: "The caller limits it", replyTo: open.id });
  assertHas((await comments(repo, id)).at(-1), { author: agent.name, replyTo: open.id, line: 3 });
  assertHas(await second.finish(repo), { column: "review" });
});
