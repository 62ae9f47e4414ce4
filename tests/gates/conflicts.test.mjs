import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, checkedTask, gatedWorld, refusedMerge } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, decide, decisions, land, numbered } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject, configured } = gatedWorld();

test("a card names the task or target that it conflicts with, and not one that only shares a file", async () => {
  const repo = await newProject();
  const first = await checkedTask(repo, { "a.txt": numbered({ 2: "first" }) });
  repo.commit("Between their bases", { "b.txt": "b\n" });
  const second = await checkedTask(repo, { "a.txt": numbered({ 2: "second" }), "c.txt": "" });
  await checkedTask(repo, { "a.txt": numbered({ 20: "third" }) });
  const conflicts = async () => (await repo.muster("task", "list")).tasks.map((task) => task.conflicts);
  const over = (task) => [{ task, files: ["a.txt"] }];
  assert.deepEqual(await conflicts(), [over(second.id), over(first.id), []]);
  await land(repo, first.id);
  assert.deepEqual(await conflicts(), [[], over(null), []]);
});

test("a forecast heeds merge drivers, renames and the target's edits, and writes nothing to the repository", async () => {
  const files = { "a.txt": numbered(), "news.txt": "old\n", ".gitattributes": "news.txt merge=union\n" };
  const repo = await newProject(files);
  await checkedTask(repo, { "a.txt": numbered({ 2: "first" }), "news.txt": "first\nold\n" });
  await checkedTask(repo, { "a.txt": null, "moved.txt": numbered({ 20: "second" }) });
  const below = (edits) => `1\n2\n3\n4\n${numbered(edits)}`;
  repo.commit("Move every line down", { "a.txt": below() });
  await checkedTask(repo, { "a.txt": below({ 3: "third" }) });
  await checkedTask(repo, { "a.txt": below({ 20: "fourth" }), "news.txt": "fourth\nold\n" });

  await world.muster("stop");
  repo.commit("Unrelated", { "b.txt": "b\n" });
  const objects = repo.git("count-objects");
  const rivals = async () =>
    (await repo.muster("task", "list")).tasks
      .map(({ conflicts }) => conflicts.map(({ task }) => task))
      .join(" ");
  await until("the forecast", async () => (await rivals()) === "3 4 1 2");
  assert.equal(repo.git("count-objects"), objects);
});

test("a card follows the user's own commits without being asked, also after a restart", async () => {
  const repo = await newProject();
  const { id } = await checkedTask(repo, { "a.txt": numbered({ 2: "task" }) });
  await repo.muster("stop");
  const card = () => world.api("GET", `/api/projects/${repo.project.id}/tasks/${id}`);
  assertHas(await card(), { behind: false, conflicts: [] });
  repo.commit("Upstream", { "a.txt": numbered({ 2: "user" }) });
  await until("the conflict", async () => (await card()).conflicts.length === 1);
});

test("a clean update is one step: decisions carry, nothing is new to read, and the checks run", async () => {
  const repo = await configured("checks.test = 'true'");
  const { id, worktree } = await checkedTask(repo, { "a.txt": numbered({ 10: "kept" }) });
  await decide(repo, id, "accept", "kept");
  await repo.muster("review", "approve", id);
  const tip = repo.commit("Upstream", { "a.txt": `new top\n${numbered()}` });

  const card = await repo.muster("task", "update", id, "--wait");
  assertHas(card.checks, { state: "passed", revision: card.revision });
  assert.equal(worktree.read("a.txt"), `new top\n${numbered({ 10: "kept" })}`);
  assert.equal(worktree.git("status", "--porcelain"), "");
  assertHas(await repo.muster("diff", id, "--since-review"), { base: tip, files: [] });
  assert.deepEqual(await decisions(repo, id), { kept: "accepted" });
  assert.equal((await repo.muster("task", "update", id)).revision, card.revision);
  assert.ok((await land(repo, id)).mergedCommit);
});

test("the owner resolves conflicts by editing, and markers get past nobody", async (t) => {
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  const turn = await puppet.begin(repo);
  const { id } = await turn.finish(repo, { "a.txt": numbered({ 2: "task", 20: "apart" }) });
  await decide(repo, id, "accept", "apart");
  await repo.muster("review", "approve", id);
  repo.commit("Upstream", { "a.txt": numbered({ 2: "user" }) });
  assert.match((await refusedMerge(repo, id, "merge_conflict")).hint, /muster task update/);

  assert.equal((await repo.muster("task", "update", id)).column, "needsFix");
  const fix = await puppet.nextTurn();
  assert.match(fix.prompt, /These files conflict:\s+```\na.txt\n```/);
  assert.match(fix.worktree.read("a.txt"), /^<{7} this task\ntask\n={7}\nuser\n>{7} main$/m);
  const board = await fix.board();
  await board.call("task_add_comment", { taskId: id, text: "Resolved." });
  assert.match(await board.refusal("task_complete", { taskId: id }), /conflict markers in a.txt/);
  const [marker] = (await repo.muster("diff", id)).findings;
  assert.equal(
    (await repo.refusal("audit", id, "--waive", marker.id, "-m", "Fine")).code,
    "conflict_markers",
  );

  await fix.finish(repo, { "a.txt": numbered({ 2: "both", 20: "apart" }) });
  assert.deepEqual(await decisions(repo, id), { both: "pending", apart: "accepted" });
  await land(repo, id);
  assert.equal(repo.read("a.txt"), numbered({ 2: "both", 20: "apart" }));
});

test("a conflict that no marker can show is explained, under a name that exists", async () => {
  const repo = await newProject({ "a.txt": "a\n", "b.txt": "b\n" });
  const { id, worktree } = await approvedTask(repo, { "a.txt": null, "b.txt": "task\n", d: "a file\n" });
  repo.commit("Upstream", { "a.txt": "user\n", "b.txt": null, "d/f": "in a folder\n" });
  assert.match((await refusedMerge(repo, id, "merge_conflict")).message, /in a.txt, b.txt, d$/);
  await repo.muster("task", "update", id);
  const { text } = (await repo.muster("task", "show", id)).comments.at(-1);
  assert.match(text, /a.txt \(this task deleted.*b.txt \(main deleted.*d \(.*set aside as d~conflict/);
  assert.equal(worktree.read("d~conflict"), "a file\n");
});

test("an update never forgets a rejection", async () => {
  const repo = await newProject();
  const { id, worktree } = await checkedTask(repo, { "a.txt": numbered({ 20: "never" }) });
  await decide(repo, id, "reject", "never");
  repo.commit("Beside it", { "a.txt": numbered({ 21: "user" }) });
  assert.match((await repo.refusal("task", "update", id)).hint, /Request changes first/);
  await repo.muster("review", "request-changes", id);
  await repo.muster("task", "update", id);
  assert.equal(worktree.read("a.txt"), numbered({ 21: "user" }));
});
