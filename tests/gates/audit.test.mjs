import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, checkedTask, gatedWorld, happenings, refusedMerge } from "../support/gates.mjs";
import { musterMcp } from "../support/mcp-client.mjs";
import { decide, numbered } from "../support/tasks.mjs";

const { newProject } = gatedWorld();
// In two halves, so that this file passes the audit itself.
const KEY = ["AKIA", "Q3EGRZ7XK2MB5TNW"].join("");

test("audit exits with 0, 1 for a warning and 2 for a failure, and never prints the secret", async () => {
  const repo = await newProject();
  const cases = [{ "b.txt": "b\n" }, { "b.orig": "b\n" }, { "a.txt": numbered({ 7: KEY }) }];
  for (const [expected, files] of cases.entries()) {
    const { id, card } = await checkedTask(repo, files);
    const { status, stdout } = await repo.run("audit", id);
    assert.equal(status, expected, stdout);
    assert.ok(!stdout.includes(KEY));
    assert.deepEqual(card.audit, { failures: Number(expected === 2), warnings: Number(expected === 1) });
    if (expected === 2) assert.match(stdout, /An AWS access key \(a.txt:7\)/);
  }
});

test("a failure stops the merge until it is waived, and a waiver covers only what was read", async (t) => {
  const repo = await newProject();
  const { id, worktree } = await approvedTask(repo, { "b.txt": `${KEY}\n` });
  await refusedMerge(repo, id, "audit_failed");
  const [finding] = (await repo.muster("diff", id)).findings;
  assert.ok(!(await (await musterMcp(t, repo)).toolNames()).some((name) => name.includes("waive")));
  assert.equal((await repo.refusal("audit", id, "--waive", "zz", "-m", "x")).code, "unknown_finding");
  assert.equal((await repo.refusal("audit", id, "--waive", finding.id, "-m", " ")).code, "invalid_input");
  await repo.muster("audit", id, "--waive", finding.id, "-m", "Revoked");

  worktree.write({ "b.txt": `moved\n${KEY}\nother ${KEY}\n` });
  const { findings } = await repo.muster("diff", id);
  assert.deepEqual(
    findings.map(({ line, waiver }) => [line, waiver]),
    [
      [2, "Revoked"],
      [3, null],
    ],
  );
  await repo.muster("audit", id, "--waive", findings[1].id, "-m", "The same");
  await repo.muster("review", "approve", id);
  assert.ok((await repo.muster("merge", id)).mergedCommit);
});

test("waiving a warning leaves the refusal that a failure caused", async () => {
  const repo = await newProject();
  const { id } = await approvedTask(repo, { "b.txt": `${KEY}\n`, "b.orig": "b\n" });
  await refusedMerge(repo, id, "audit_failed");
  const warning = (await repo.muster("diff", id)).findings.find(({ file }) => file === "b.orig");
  await repo.run("audit", id, "--waive", warning.id, "-m", "Wanted");
  const { mergeProblem, audit } = await repo.muster("task", "show", id);
  assert.deepEqual([mergeProblem.code, audit], ["audit_failed", { failures: 1, warnings: 0 }]);
});

test("rejecting the hunk clears its finding", async () => {
  const repo = await newProject();
  const { id } = await checkedTask(repo, { "a.txt": numbered({ 2: "fine", 20: KEY }) });
  await decide(repo, id, "reject", KEY);
  assert.equal((await repo.muster("review", "approve", id)).audit.failures, 0);
  await repo.muster("merge", id);
  assert.equal(repo.read("a.txt"), numbered({ 2: "fine" }));
});

test("an override is recorded, and gets past the finding that refused the merge but not past a marker", async () => {
  const repo = await newProject();
  const marked = await approvedTask(repo, { "c.txt": `${"<".repeat(7)} ours\n` });
  await refusedMerge(repo, marked.id, "conflict_markers", "--override", "In a hurry");
  const { id } = await approvedTask(repo, { "b.txt": "\u202e\n" });
  await refusedMerge(repo, id, "audit_failed");
  await refusedMerge(repo, id, "invalid_input", "--override", "");
  await repo.muster("merge", id, "--override", "It is meant");
  assert.equal((await happenings(repo, id, "mergeQueued")).at(-1).overridden, "It is meant");
});
