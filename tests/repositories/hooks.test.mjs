import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { open } from "node:fs/promises";
import { test } from "node:test";
import { executable, lay } from "./disk.mjs";
import { approved, begin, decide, finish, repository, review, TWO_EDITS, vacant } from "./support.mjs";

function withHooks(hooks, project = repository(TWO_EDITS.base)) {
  for (const [name, script] of Object.entries(hooks)) {
    lay(project, { [`.git/hooks/${name}`]: executable(`#!/bin/sh\n${script}\n`) });
  }
  return project;
}

/** A script that stands still until it is let go. `reached` resolves, once it does, to what lets it go. */
function gate() {
  const { path } = vacant();
  execFileSync("mkfifo", [path]);
  return { script: `cat '${path}'`, reached: () => open(path, "w").then((pipe) => () => pipe.close()) };
}

test("post-checkout runs once in a new worktree, when its files are there", async () => {
  const project = withHooks({ "post-checkout": 'echo "$1 $2 $3 $(head -n 1 a.txt)" >> ran' });
  const { worktree } = await begin(project);
  assert.equal(worktree.read("ran"), `${"0".repeat(40)} ${project.git("rev-parse", "main")} 1 one\n`);
});

test("hooks that fail stop nothing, and the timeline has what they said", async () => {
  const fail = (name) => [name, `echo "${name} is broken" >&2; exit 1`];
  const names = ["post-checkout", "post-merge", "post-index-change", "reference-transaction"];
  const { project, id } = await review({
    ...TWO_EDITS,
    project: withHooks(Object.fromEntries(names.map(fail))),
  });
  const timeline = JSON.stringify(await project.muster("task", "timeline", id));
  assert.match(timeline, /post-checkout is broken/);
  assert.match(timeline, /post-merge is broken/);
});

test("no hook runs for a diff or a verdict", async () => {
  const task = await begin(repository(TWO_EDITS.base), TWO_EDITS.work);
  const names = ["pre-commit", "commit-msg", "post-commit", "post-checkout", "reference-transaction"];
  const log = vacant();
  withHooks(Object.fromEntries(names.map((name) => [name, `touch '${log.path}'; exit 1`])), task.project);

  await task.project.muster("task", "complete", task.id);
  await decide(task, TWO_EDITS.hunks);
  await task.project.muster("review", "request-changes", task.id);
  assert.equal(task.worktree.read("a.txt"), TWO_EDITS.result["a.txt"]);
  assert.ok(!log.exists());
});

test("a slow post-checkout hook holds up only its own task", async () => {
  const { script, reached } = gate();
  const project = withHooks({ "post-checkout": `rm "$0"; ${script}` });
  const slow = begin(project);
  const letGo = await reached();
  try {
    await finish(await begin(project, TWO_EDITS.work), TWO_EDITS);
  } finally {
    await letGo();
  }
  assert.equal((await slow).worktree.read("a.txt"), TWO_EDITS.base["a.txt"]);
});

test("a slow post-merge hook doesn't hold up the review of another task", async () => {
  const { script, reached } = gate();
  const project = withHooks({ "post-merge": script });
  const { id } = await approved(project, { "b.txt": "b\n" });
  const merge = project.muster("merge", id);
  const letGo = await reached();
  try {
    await decide(await begin(project, TWO_EDITS.work), TWO_EDITS.hunks);
  } finally {
    await letGo();
  }
  assert.equal((await merge).mergedCommit, project.git("rev-parse", "main"));
});
