// An override covers the failure that it was given for, and no other.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, gatedWorld, happenings, refusedMerge, script } from "../support/gates.mjs";

const { configured, newProject } = gatedWorld();
// In two halves, so that this file passes the audit itself.
const KEY = ["AKIA", "Q3EGRZ7XK2MB5TNW"].join("");
const FLAKY = ["--override", "It is flaky"];

test("an override of a check never lets a key through", async () => {
  const repo = await configured("checks.flaky = 'false'");
  const { id } = await approvedTask(repo, { "b.txt": `${KEY}\n` });
  await refusedMerge(repo, id, "audit_failed", ...FLAKY);
  assert.doesNotMatch((await refusedMerge(repo, id, "audit_failed", ...FLAKY)).hint, /--override/);

  const [finding] = (await repo.muster("diff", id)).findings;
  await repo.muster("audit", id, "--waive", finding.id, "-m", "Revoked");
  assert.ok((await repo.muster("merge", id, ...FLAKY)).mergedCommit);
});

test("each failure needs its own override, and the timeline names them", async () => {
  const repo = await configured("checks.flaky = 'false'\nchecks.unit = 'test ! -e broken'");
  const old = Array.from({ length: 21 }, (_, index) => `old/${index}`);
  repo.commit("Old files", Object.fromEntries(old.map((path) => [path, path])));
  const { id } = await approvedTask(repo, { old: null });
  repo.commit("Break the unit tests", { broken: "" });
  script(repo, ".git/hooks/commit-msg", "exit 1");

  await refusedMerge(repo, id, "audit_failed", ...FLAKY);
  await refusedMerge(repo, id, "hook_failed", "--override", "They are unused");
  const { message } = await refusedMerge(repo, id, "checks_failed", "--override", "The hook is wrong");
  assert.match(message, /^the unit check failed \(exit code 1\); unit fails on main too$/);
  await repo.muster("merge", id, "--override", "It was broken before");
  assert.match(
    (await happenings(repo, id, "mergeQueued")).at(-1).passedOver,
    /^the flaky check, the finding \w+, the commit-msg hook, the unit check$/,
  );
});

test("an override lapses when the work changes, and covers nothing in advance", async () => {
  const repo = await newProject();
  script(repo, ".git/hooks/pre-commit", "exit 1");
  const { id, worktree } = await approvedTask(repo, { "b.txt": "b\n" });
  await refusedMerge(repo, id, "hook_failed", ...FLAKY);
  worktree.write({ "b.txt": "other\n" });
  await repo.hunks(id);
  await repo.muster("review", "approve", id);
  await refusedMerge(repo, id, "hook_failed", ...FLAKY);
  assert.ok((await repo.muster("merge", id, ...FLAKY)).mergedCommit);
});

test("an override of untrusted commands runs none of them, and still runs the hooks", async () => {
  const repo = await newProject({ "muster.toml": "checks.test = 'false'" });
  script(repo, ".git/hooks/pre-commit", "exit 1");
  const { id } = await approvedTask(repo, { "b.txt": "b\n" });
  await refusedMerge(repo, id, "untrusted");
  await refusedMerge(repo, id, "hook_failed", "--override", "I won't run those");
  repo.write({ ".git/hooks/pre-commit": "#!/bin/sh\n" });
  await refusedMerge(repo, id, "untrusted");
  assert.ok((await repo.muster("merge", id, "--override", "I won't run those")).mergedCommit);
});
