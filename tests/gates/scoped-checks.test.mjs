// Checks that cover part of a repository.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, checkedTask, outputOf } from "../support/gates.mjs";
import { assertHas, sharedWorld } from "../support/tasks.mjs";

const { newProject } = sharedWorld();

const FILES = { "my web/status": "ok\n", "api/status": "ok\n", "api/old": "one\ntwo\n" };

async function monorepo() {
  const repo = await newProject(FILES);
  for (const [name, folder] of Object.entries({ web: "my web", api: "api" })) {
    await repo.muster("config", "set", `checks.${name}`, "true");
    await repo.muster("config", "set", `checks.${name}.paths`, folder);
    await repo.muster("config", "set", `checks.${name}.dir`, folder);
    await repo.muster("config", "set", `checks.${name}`, "pwd; grep ok status");
  }
  return repo;
}

async function statesOf(repo, id, place) {
  const { jobs } = await repo.muster("job", "list", id);
  return Object.fromEntries(
    jobs.filter((job) => job.place === place).map(({ name, state }) => [name, state]),
  );
}

test("a check runs in its folder, and is skipped in the task and in its merge if its paths are untouched", async () => {
  const repo = await monorepo();
  const { id } = await approvedTask(repo, { "my web/new": "new\n" });
  assertHas((await repo.muster("check", id, "--wait")).checks, { state: "passed" });
  assert.match(await outputOf(repo, id, "web"), /\/my web\nok\n/);
  await repo.muster("merge", id);
  for (const place of ["checks", "merge"]) {
    assert.deepEqual(await statesOf(repo, id, place), { web: "passed", api: "skipped" });
  }
  assert.match((await repo.run("job", "list", id)).stdout, /api +merge +skipped .*nothing in its paths/);
});

test("a file that moves counts in both of its places", async () => {
  const repo = await monorepo();
  const { id } = await checkedTask(repo, {
    "api/old": null,
    "my web/old": FILES["api/old"],
    "my web/status": "bad\n",
  });
  assert.deepEqual(await statesOf(repo, id, "checks"), { web: "failed", api: "passed" });
});

test("a task that no check covers is not shown as passing, and merges; the target gets every check", async () => {
  const repo = await monorepo();
  const { id } = await approvedTask(repo, { "README.md": "Words\n" });
  assertHas((await repo.muster("check", id, "--wait")).checks, { state: "skipped" });
  assert.ok((await repo.muster("merge", id)).mergedCommit);
  const { jobs } = await repo.muster("project", "check");
  assert.deepEqual(
    jobs.map(({ state }) => state),
    ["passed", "passed"],
  );
});

test("paths for a check that doesn't exist are refused, and narrowing one by hand needs trust", async () => {
  const repo = await monorepo();
  assert.match((await repo.refusal("config", "set", "checks.ui.paths", "ui")).hint, /checks\.ui COMMAND/);
  repo.write({ "muster.toml": repo.read("muster.toml").replace('["api"]', '["api/old"]') });
  assert.match(
    (await repo.run("config", "show")).stdout,
    /until you trust.*checks\.api\.paths = \["api\/old"\]/s,
  );
});
