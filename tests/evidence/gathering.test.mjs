// Evidence as a process: when it runs, what it reuses, and what it gives way to. The suites are tiny shell scripts.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { approvedTask, checkedTask, gatedWorld, latch, quoted, refusedMerge } from "../support/gates.mjs";
import { assertHas, completedTask, decide } from "../support/tasks.mjs";

const { world, configured } = gatedWorld({ evidence: true });

const source = (a, b) => `a=${a}\ntrue\nb=${b}\n`;
const FILES = { "lib.sh": source(1, 1), "test.sh": ". ./lib.sh\n" };
const CHANGE = { "lib.sh": source(2, 2), "test.sh": '. ./lib.sh\n[ "$a" = 2 ]\n' };

const evidenceOf = (repo, id, ...flags) => repo.muster("evidence", id, ...flags);
const verdicts = ({ hunks }) => hunks.map(({ verdict }) => verdict);

test("it runs once the checks pass, goes out of date with the files, and is reused for the same files", async () => {
  const repo = await configured('checks.test = "touch litter; sh test.sh"', FILES);
  const { id, worktree, card } = await checkedTask(repo, CHANGE);
  assert.ok(card.evidence);

  const evidence = await evidenceOf(repo, id, "--wait");
  assertHas(evidence, { revision: 1, state: "finished", stale: false });
  assert.deepEqual(verdicts(evidence), ["pinned", "unpinned", "skipped"]);
  assertHas(evidence.tests[0], { name: "test.sh", failsOnBase: true });
  assertHas(await evidenceOf(repo, id, "--experiment", evidence.hunks[0].experiment), {
    title: "Without the hunk at lib.sh:1",
    ending: "exit code 1",
  });
  assert.equal(worktree.git("status", "--porcelain", "--", "litter"), "");
  assert.ok((await repo.hunks(id)).every(({ decision }) => decision === "pending"));

  worktree.write({ "lib.sh": source(2, 3) });
  await repo.hunks(id);
  assert.equal((await evidenceOf(repo, id)).stale, true);
  // Without its second hunk, this revision has the same files as the last had without its own.
  const later = await evidenceOf(repo, id, "--wait");
  assertHas(later, { revision: 2, stale: false });
  assert.equal(later.hunks[1].experiment, evidence.hunks[1].experiment);
  assert.notEqual(
    (await evidenceOf(repo, id, "--run", "--wait")).hunks[1].experiment,
    later.hunks[1].experiment,
  );
});

test("what the setup or an earlier run has built decides nothing", async () => {
  const builds = [
    ["cat lib.sh > out.sh", "true"],
    ["ln lib.sh out.sh", "true"],
    ["true", "[ -e out.sh ] || cat lib.sh > out.sh"],
    ["touch out.sh", "[ -s out.sh ] || cat lib.sh > out.sh"],
  ];
  for (const [setup, build] of builds) {
    const toml = `worktree.setup = "${setup}"\nchecks.test = "${build}; sh test.sh"`;
    const repo = await configured(toml, {
      ...FILES,
      ".gitignore": "out.sh\n",
      "test.sh": '. ./out.sh\n[ "$a" = 2 ]\n',
    });
    const { id } = await checkedTask(repo, { "lib.sh": source(2, 2) });
    assert.deepEqual(verdicts(await evidenceOf(repo, id, "--wait")), ["pinned", "unpinned"], toml);
  }
});

test("a hunk of any kind can be taken out", async () => {
  const windows = (value) => `\ufeffa = 1\r\n# Why\r\nb = ${value}\r\n`;
  const suite =
    "test -x run && test -f new.name && test ! -e gone && test -d swap && test -L link && grep -q b.=.2 crlf.py";
  const repo = await configured(`checks.test = ${quoted(suite)}`, {
    "crlf.py": windows(1),
    "latin.py": Buffer.from("a = '\xe9'\n", "latin1"),
    "image.bin": Buffer.from([0, 1]),
    "old.name": "It moves\n",
    gone: "It goes\n",
    run: "true\n",
    swap: "A file\n",
  });
  const { id, worktree } = await repo.manualTask();
  const edit =
    "chmod +x run; mv old.name new.name; rm gone swap; mkdir swap; echo x > swap/a; ln -s run link; touch empty.py";
  execFileSync("sh", ["-c", edit], { cwd: worktree.path });
  worktree.write({
    "crlf.py": windows(2),
    "latin.py": Buffer.from("a = '\xe8'\n", "latin1"),
    "image.bin": Buffer.from([0, 2]),
  });
  await repo.muster("task", "complete", id);

  const { hunks } = await evidenceOf(repo, id, "--wait");
  const paths = (wanted) => hunks.filter(({ verdict }) => verdict === wanted).map(({ path }) => path);
  assert.deepEqual(paths("pinned"), ["crlf.py", "gone", "link", "new.name", "run", "swap"]);
  assert.deepEqual(paths("unpinned"), ["empty.py", "image.bin", "latin.py"]);
});

test("it gives way to a check, survives a kill, can be stopped, and goes on where it was", async (t) => {
  const held = await latch(t);
  // It holds up the experiment on the second hunk.
  const setup = `grep -q a=1 lib.sh || grep -q b=2 lib.sh || ${held.command}`;
  const repo = await configured(`checks.test = "sh test.sh"\nworktree.setup = ${quoted(setup)}`, FILES);
  const { id } = await checkedTask(repo, CHANGE);

  let run = await held.next();
  const streamed = await evidenceOf(repo, id);
  assert.deepEqual([streamed.state, ...verdicts(streamed)], ["running", "pinned", "unknown", "skipped"]);

  assert.equal((await checkedTask(repo, { "notes.md": "Another task\n" })).card.checks.state, "passed");
  await run.ended;
  run = await held.next();

  await world.crash();
  await run.ended;
  await evidenceOf(repo, id);
  run = await held.next();

  const stopped = await evidenceOf(repo, id, "--stop");
  await run.ended;
  assertHas(stopped.hunks[1], { verdict: "unknown", reason: "The experiments stopped before its turn." });

  await evidenceOf(repo, id, "--run");
  (await held.next()).release();
  const finished = await evidenceOf(repo, id, "--wait");
  assert.deepEqual(verdicts(finished), ["pinned", "unpinned", "skipped"]);
  assert.equal(finished.hunks[0].experiment, streamed.hunks[0].experiment);
});

test("a run that never ends is cut off by the budget, and nothing is guessed", async () => {
  const repo = await configured('evidence = { command = "tail -f /dev/null", seconds = 1 }', FILES);
  const { id } = await checkedTask(repo, CHANGE);
  const evidence = await evidenceOf(repo, id, "--wait");
  assert.equal(evidence.state, "outOfTime");
  assertHas(evidence.hunks[0], { verdict: "unknown", reason: "The budget ran out before its turn." });
});

test("a report that was not written, or that links out of the worktree, is not read", async () => {
  world.write({ "outside.xml": '<testsuite><testcase name="secret"/></testsuite>' });
  const command = `ln -s ${world.path}/outside.xml junit.xml; sh test.sh`;
  const toml = `evidence = { command = ${quoted(command)}, junit = "junit.xml", coverage = "lcov.info" }`;
  const repo = await configured(toml, { ...FILES, "lcov.info": "SF:lib.sh\nDA:1,0\n" });
  const evidence = await evidenceOf(repo, (await checkedTask(repo, CHANGE)).id, "--wait");
  assert.deepEqual(verdicts(evidence), ["pinned", "unpinned", "skipped"]);
  assert.deepEqual(evidence.neverRan, []);
  assert.deepEqual(evidence.notes, [
    "The test command did not write junit.xml, which muster.toml names.",
    "The test command did not write lcov.info, which muster.toml names.",
  ]);
});

test("it blocks a merge only where the project requires it, and then an override passes it", async () => {
  const free = await configured('checks.test = "sh test.sh"', FILES);
  assert.ok((await free.muster("merge", (await approvedTask(free, CHANGE)).id)).mergedCommit);

  const strict = await configured('checks.test = "sh test.sh"\nevidence.required = true', FILES);
  const { id } = await approvedTask(strict, CHANGE);
  assert.match((await refusedMerge(strict, id, "evidence_lacking")).message, /1 unpinned hunk/);
  assert.ok((await strict.muster("merge", id, "--override", "Checked by hand")).mergedCommit);

  const tested = await checkedTask(strict, {
    "lib.sh": source(2, 3),
    "test.sh": `${CHANGE["test.sh"]}[ "$b" = 3 ]\n`,
  });
  await decide(strict, tested.id, "accept", "b=3");
  await refusedMerge(strict, tested.id, "evidence_lacking", "--accepted");
  await strict.muster("review", "approve", tested.id);
  assert.ok((await strict.muster("merge", tested.id)).mergedCommit);
});

test("a required merge waits for the evidence of a task that was approved while its checks ran", async (t) => {
  const held = await latch(t);
  const toml = `checks.slow = ${quoted(held.command)}\nevidence = { command = "sh test.sh", required = true }`;
  const repo = await configured(toml, FILES);
  const { id } = await completedTask(repo, CHANGE);
  const check = await held.next();
  await repo.muster("review", "approve", id);
  const refused = refusedMerge(repo, id, "evidence_lacking");
  check.release();
  assert.match((await refused).message, /1 unpinned hunk/);
});

test("nothing runs while it is off, or while its command is not trusted", async () => {
  const repo = await configured('checks.test = "sh test.sh"\nevidence.enabled = false', FILES);
  const { id, card } = await checkedTask(repo, CHANGE);
  assert.equal(card.evidence, undefined);
  assert.equal((await repo.refusal("evidence", id, "--wait")).code, "no_test_command");

  repo.write({ "muster.toml": 'checks.test = "sh test.sh"\nevidence.command = "true"' });
  assert.match((await repo.refusal("evidence", id, "--run")).code, /untrusted/);
});
