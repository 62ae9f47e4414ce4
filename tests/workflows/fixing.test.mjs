// What becomes of a fixer's edits, in iterative-review and fresh-eyes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import { BUG, FIX, finds, PROJECT, REPRO } from "../support/workflow-sample.mjs";
import { assertOutcome, crash, findingsOf, workflowWorld } from "../support/workflows.mjs";

const { newBench } = workflowWorld();

const changed = async (bench) => (await bench.repo.muster("diff", 1)).files.map(({ path }) => path);
const iterate = (bench, fix, found = {}) =>
  bench.run("iterative-review", { "review/correctness": finds(found), fix });

test("edits outside the diff are taken out, the repro stays, and the fix is a hunk to review", async (t) => {
  const bench = await newBench(t);
  await bench.repo.muster("hunk", "accept", 1, (await bench.repo.hunks(1))[0].id);
  const strays = { "README.md": null, "double.sh": "echo $(($1 + $1))\n", "notes/new.txt": "Ideas\n" };
  const fix = { writes: { ...FIX, ...strays, [REPRO.file]: REPRO.test }, brokenFiles: ["double.sh"] };
  const run = await iterate(bench, fix, { repro: { ...REPRO, file: `./${REPRO.file}` } });
  assertOutcome(run, "passed");
  assertHas(run, { recommendsMerge: true, rounds: 2, stale: false });
  assert.deepEqual(await changed(bench), ["add.sh", REPRO.file]);
  assert.equal(bench.worktree.read("double.sh"), PROJECT["double.sh"]);
  for (const path of Object.keys(strays)) assert.ok(run.notes.join().includes(path), path);
  assert.ok((await bench.repo.hunks(1)).every(({ decision }) => decision !== "accepted"));
});

test("an edit outside the diff stays if the checks fail without it", async (t) => {
  const bench = await newBench(t, { files: { "tests/sum.sh": '[ "$(sh add.sh 2 3)" = -1 ]\n' } });
  const writes = { ...FIX, "tests/sum.sh": REPRO.test };
  assertOutcome(await iterate(bench, { writes, brokenFiles: ["./tests/sum.sh"] }), "passed");
  assert.deepEqual(await changed(bench), ["add.sh", "tests/sum.sh"]);
});

test("a round that breaks passing checks is undone, and its finding blocks", async (t) => {
  const change = { ...BUG, "double.sh": "echo $((2 * $1))\n" };
  const bench = await newBench(t, { change });
  const run = await iterate(bench, { writes: { ...FIX, "double.sh": "echo 0\n" } });
  assertOutcome(run, "blocked", /left unfixed/);
  assert.match(run.findings[0].note, /broke the checks/);
  for (const [path, text] of Object.entries(change)) assert.equal(bench.worktree.read(path), text);
  assertHas(run, { stale: false, recommendsMerge: false });
});

test("a claimed fix that changes no file is none", async (t) => {
  const run = await iterate(await newBench(t), {});
  assertOutcome(run, "blocked");
  assert.deepEqual(findingsOf(run, "state", "note"), [["open", "A fix was claimed, but no file changed."]]);
});

test("what a crashed fixer left outside the diff is taken out too", async (t) => {
  const bench = await newBench(t);
  const first = (turn) => {
    turn.worktree.write({ "half.sh": "echo\n" });
    crash(turn);
  };
  assertOutcome(await iterate(bench, [first, { writes: FIX }]), "passed");
  assert.deepEqual(await changed(bench), ["add.sh"]);
});

test("a fix that fails the audit or the checks goes back with the failure, and never reaches the verifier", async (t) => {
  const bench = await newBench(t);
  const run = await bench.run("fresh-eyes", {
    "check/a": finds({}),
    "fix/b": [
      { writes: { "add.sh": `${FIX["add.sh"]}# \u202e hidden\n` } },
      { writes: { ...FIX, "double.sh": "echo 0\n" } },
      { writes: { "double.sh": PROJECT["double.sh"] } },
    ],
  });
  assertOutcome(run, "passed");
  assert.deepEqual(bench.played.slice(2, 7), ["consolidate/a", "fix/b", "fix/b", "fix/b", "verify/a"]);
  const [, audited, checked] = bench.turnsOf("fix/b");
  assert.match(audited.prompt, /The audit failed.*add\.sh/s);
  assert.match(checked.prompt, /Doubling is broken/);
  assert.deepEqual(
    bench.turnsOf("check/a").map(({ env }) => env.MUSTER_ROUND),
    ["1", "2", "3"],
  );
});

for (const workflow of ["iterative-review", "fresh-eyes"]) {
  test(`${workflow} doesn't pass files whose checks fail, though no reviewer objects`, async (t) => {
    const bench = await newBench(t, { change: { "double.sh": "echo 0\n" } });
    assertOutcome(await bench.run(workflow), "blocked", /checks fail/);
  });
}

test("with no checks, a pass shows them as not run and recommends no merge", async (t) => {
  const run = await (await newBench(t, { checks: "" })).run("iterative-review");
  assertHas(run, { outcome: "passed", recommendsMerge: false });
  assertHas(run.steps.at(-1), { name: "checks", state: "notRun" });
});

test("an audit failure that the task had already sends no fix back, though the fix moves its line", async (t) => {
  const hidden = "# \u202e hidden\n";
  const bench = await newBench(t, { change: { "add.sh": BUG["add.sh"] + hidden } });
  const writes = { "add.sh": `${FIX["add.sh"]}# Mended.\n${hidden}` };
  const run = await bench.run("fresh-eyes", { "check/a": finds({}), "fix/b": { writes } }, { maxRounds: 2 });
  assertOutcome(run, "capReached", /^2 rounds/);
  assert.deepEqual(bench.played.slice(2, 5), ["consolidate/a", "fix/b", "verify/a"]);
});

test("a declined finding asks the person, whose dismissal holds when it is found again", async (t) => {
  const bench = await newBench(t);
  const asked = await bench.run("fresh-eyes", {
    "check/a": [finds({}), finds({})],
    "fix/b": { outcomes: [{ findingId: 1, result: "declined", note: "It is meant." }] },
  });
  assertHas(asked.question, { choices: ["retry", "dismiss", "abandon"], findings: [1] });
  const run = await bench.repo.muster("workflow", "answer", asked.id, "dismiss", "-m", "So it is", "--wait");
  assertOutcome(run, "passed");
  assert.deepEqual(findingsOf(run, "state", "note"), [["dismissed", "So it is"]]);
  assert.equal(bench.turnsOf("fix/b").length, 1);
});

test("a fix that adds a dependency is undone whole", async (t) => {
  const bench = await newBench(t);
  const run = await iterate(bench, { writes: { ...FIX, "package.json": '{"dependencies":{"sum":"1"}}' } });
  assertOutcome(run, "blocked");
  assert.match(run.findings[0].note, /added a dependency \(sum in package.json\)/);
  assert.deepEqual([await changed(bench), bench.worktree.read("add.sh")], [["add.sh"], BUG["add.sh"]]);
});
