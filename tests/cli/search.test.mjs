// Getting at what a board holds: search and export.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, sharedWorld } from "../support/tasks.mjs";

const { newProject } = sharedWorld();

async function found(repo, ...words) {
  const { hits } = await repo.muster("search", "--", ...words);
  return hits.map(({ task, comment }) => (comment ? `comment on ${task}` : task));
}

test("a search takes its words literally, in any script, and needs them all", async () => {
  const repo = await newProject();
  await repo.muster(
    "task",
    "add",
    "上传失败时重试",
    "--description",
    "Retry the Upload",
    "--label",
    "network",
  );
  await repo.muster("task", "add", "Upload 100% of it", "--description", `It's "done" OR max_size`);
  await repo.muster("task", "add", "Upload 1000 files", "--description", "max-size", "--label", "a\\b");

  for (const [words, expected] of [
    [["失败"], [1]],
    [["试"], [1]],
    [["UPLOAD"], [3, 2, 1]],
    [["upload", "network"], [1]],
    [["retry files"], []],
    [["100%"], [2]],
    [["%"], [2]],
    [["max_size"], [2]],
    [["it's", '"done"', "OR"], [2]],
    [["-size"], [3]],
    [['"'], [2]],
    [["["], []],
    [["#2"], [2]],
    [["a\\b"], [3]],
  ]) {
    assert.deepEqual(await found(repo, ...words), expected, words.join(" "));
  }
  await repo.refusal("search", " ");
});

test("a search shows where in a long comment the words are", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "Uploads");
  await repo.muster("comment", 1, `${"前".repeat(300)} the needle ${"后".repeat(300)}`);
  assert.deepEqual(await found(repo, "needle"), ["comment on 1"]);
  assert.match((await repo.run("search", "needle")).stdout, /^#1 Uploads .*\n {2}…前+ the needle 后+…\n$/);
});

test("a search leaves out other projects, and a deleted task until it is restored", async () => {
  const [repo, other] = [await newProject(), await newProject()];
  await repo.muster("task", "add", "A needle");
  await repo.muster("comment", 1, "Another needle");
  assert.deepEqual(await found(other, "needle"), []);
  await repo.muster("task", "delete", 1);
  assert.equal((await repo.run("search", "needle")).stdout, "Nothing matches.\n");
  await repo.muster("task", "restore", 1);
  assert.deepEqual(await found(repo, "needle"), [1, "comment on 1"]);
});

test("an export holds the board with its history, and no token or other project", async () => {
  const [repo, other] = [await newProject(), await newProject()];
  await other.muster("task", "add", "Elsewhere");
  await completedTask(repo, { "b.txt": "b\n" }, "Merged 重试");
  await repo.muster("comment", 1, "Why?", "--file", "b.txt", "--line", 1);
  await repo.muster("review", "approve", 1);
  await repo.muster("merge", 1, "--resolve-threads");
  await repo.muster("task", "add", "Waiting", "--label", "docs");
  await repo.muster("task", "move", 2, "--before", 1);
  await repo.muster("member", "add", "ann", "--agent", "claude");

  const { stdout } = await repo.run("project", "export");
  const { format, project, members, tasks } = JSON.parse(stdout);
  assert.deepEqual([format, project.path, members[0].name, tasks.length], [1, repo.path, "ann", 2]);
  const [waiting, merged] = tasks;
  assertHas(waiting, { title: "Waiting", labels: ["docs"] });
  assertHas(merged, { title: "Merged 重试", mergedCommit: repo.git("rev-parse", "main") });
  assertHas(merged.comments[0], { text: "Why?", file: "b.txt", line: 1 });
  assert.equal(merged.revisions.length, 1);
  assert.deepEqual(merged.timeline, (await repo.muster("task", "timeline", 1)).events);
  assert.ok(!stdout.includes(repo.read(`${repo.env.MUSTER_HOME}/token`).trim()));
});

test("a search ignores case and accents in any script, in comments too, and finds deleted tasks when asked", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "Résumé für ΑΘΉΝΑ");
  await repo.muster("comment", 1, "Привет, Straße");
  assert.deepEqual(await found(repo, "RESUME", "αθηνα"), [1]);
  assert.deepEqual(await found(repo, "пРИВЕТ", "strasse"), ["comment on 1"]);

  await repo.muster("task", "delete", 1);
  const { hits } = await repo.muster("search", "resume", "--deleted");
  assert.deepEqual(
    hits.map(({ task, deleted }) => [task, deleted]),
    [[1, true]],
  );
});
