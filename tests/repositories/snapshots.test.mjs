// What one snapshot remembers of the files must never change what the next one sees.

import assert from "node:assert/strict";
import { statSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { begin, repository, world } from "./support.mjs";

const added = async ({ project, id }) =>
  Object.fromEntries((await project.hunks(id)).map(({ path, added }) => [path, added]));

test("an edit of the same size and with the same time is seen", async () => {
  const task = await begin(repository({ "a.txt": "one\n" }), { "a.txt": "two\n" });
  const file = `${task.worktree.path}/a.txt`;
  const { atime, mtime } = statSync(file);
  assert.deepEqual(await added(task), { "a.txt": "two\n" });
  task.worktree.write({ "a.txt": "six\n" });
  utimesSync(file, atime, mtime);
  assert.deepEqual(await added(task), { "a.txt": "six\n" });
});

for (const config of [{}, { "core.trustCtime": "false", "core.checkStat": "minimal" }]) {
  test(`edits within one second are seen though their size and old mtime stay, with ${JSON.stringify(config)}`, async () => {
    const task = await begin(repository({ "a.txt": "v0\n" }, { config }));
    const connection = await world.connection();
    const { id: project } = await task.project.muster("project", "add");
    // Quick enough, with no process to start, for several to share a second.
    for (let version = 1; version < 10; version++) {
      task.worktree.write({ "a.txt": `v${version}\n` });
      utimesSync(`${task.worktree.path}/a.txt`, 1e9, 1e9);
      const route = `/api/projects/${project}/tasks/${task.id}/diff`;
      const { tree } = await world.api("GET", route, undefined, connection);
      assert.equal(task.project.git("show", `${tree}:a.txt`), `v${version}`);
    }
  });
}

test("a tracked file that is ignored too counts when it comes back, and a new one leaves once it is ignored", async () => {
  const project = repository({ "kept.log": "kept\n" });
  project.commit("Ignore logs", { ".gitignore": "*.log\n" });
  const task = await begin(project, { "new.tmp": "new\n" });
  task.worktree.write({ "kept.log": null });
  assert.deepEqual(await added(task), { "kept.log": "", "new.tmp": "new\n" });
  task.worktree.write({ "kept.log": "back\n", ".gitignore": "*.log\n*.tmp\n" });
  assert.deepEqual(await added(task), { "kept.log": "back\n", ".gitignore": "*.tmp\n" });
});

test("what the agent stages after a snapshot is seen", async () => {
  const task = await begin(repository({ ".gitignore": "*.log\n" }), { "a.txt": "a\n", "b.log": "b\n" });
  assert.deepEqual(await added(task), { "a.txt": "a\n" });
  task.worktree.git("add", "--force", "b.log");
  assert.deepEqual(await added(task), { "a.txt": "a\n", "b.log": "b\n" });
});
