// Merges while a person runs git and edits files in the checkout. The commands and the pauses between them are
// seeded, and how they fall among Muster's is up to the machine. MUSTER_RACES and MUSTER_SEED make a longer run,
// or another.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as after } from "node:timers/promises";
import { createWorld } from "../support/world.mjs";

const RACES = Number(process.env.MUSTER_RACES ?? 10);
const SEED = process.env.MUSTER_SEED ?? "1";
const MOST_STEPS = 8;
const REFUSALS = ["git_busy", "checkout_in_the_way"];

/** A task changes its first line, and the person adds to its end. */
const SHARED = "shared.txt";
const FILES = {
  ".gitignore": "*.local\n",
  [SHARED]: `task 0\n${"unchanged\n".repeat(8)}`,
  "notes.txt": "notes\n",
  "task-0.txt": "",
};

/** Numbers from 0 to 1. */
function drawer(round) {
  let count = 0;
  return () => createHash("sha256").update(`${SEED} ${round} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Does one thing after another in the checkout. Git may refuse any of them, as it does when it meets a lock. */
class Person {
  written = [];
  committed = [];
  log = [];

  constructor(repo, round, draw) {
    Object.assign(this, { repo, round, draw });
  }

  pick(choices) {
    return choices[Math.floor(this.draw() * choices.length)];
  }

  git(...args) {
    return new Promise((done) =>
      execFile("git", args, { cwd: this.repo.path, env: this.repo.env }, (error, _, stderr) => {
        this.log.push(`git ${args.join(" ")}: ${error ? stderr.trim() : "done"}`);
        done(!error);
      }),
    );
  }

  edit(name = this.pick(["notes.txt", "notes.txt", SHARED, "untracked.txt", "ignored.local"])) {
    const line = `<edit ${this.round}.${this.written.length}>`;
    appendFileSync(`${this.repo.path}/${name}`, `${line}\n`);
    this.written.push(line);
    this.log.push(`${line} in ${name}`);
  }

  async commit() {
    const subject = `Person ${this.round}.${this.written.length}`;
    this.edit("notes.txt");
    const staging = this.pick([["--all"], ["notes.txt"], []]);
    // Taking the picked files out gives the next cherry-pick something to do.
    if (staging.length === 0) await this.git("rm", "--quiet", "--ignore-unmatch", "picked-*");
    if (staging.length === 0) await this.git("add", "notes.txt");
    if (await this.git("commit", "--message", subject, ...staging)) this.committed.push(subject);
  }

  step() {
    return this.pick([
      () => this.edit(),
      () => this.edit(),
      () => this.commit(),
      () => this.commit(),
      () => this.git("switch", "release"),
      () => this.git("switch", "main"),
      () => this.git("switch", "main"),
      () => this.git("stash"),
      () => this.git("stash", "pop"),
      () => this.git("cherry-pick", "--keep-redundant-commits", "picks~2..picks"),
      () => (this.draw() < 0.5 ? this.git("gc", "--quiet", "--prune=now") : this.git("status")),
    ])();
  }

  /** Until `work` has ended, which is expected to take `length` milliseconds. */
  async workBeside(work, length) {
    let hasEnded = false;
    const ended = work.finally(() => {
      hasEnded = true;
    });
    for (let steps = 0; steps < MOST_STEPS && !hasEnded; steps++) {
      await Promise.race([after((this.draw() * length) / 4), ended]);
      await this.step();
    }
    return ended;
  }
}

/** The commits that `branch` has gained, each with its changed files and lines. */
function commitsSince(repo, start, branch) {
  const log = repo.git("log", "--format=%x00%H %s", "--patch", "--unified=0", `${start}..${branch}`);
  return log
    .split("\0")
    .slice(1)
    .map((text) => ({ id: text.slice(0, 40), subject: text.slice(41, text.indexOf("\n")), text }));
}

/** Whether a patch has any of what tasks write. */
const touchesTasksWork = (patch) => /^diff --git a\/task-|^[+-]task \d+$/m.test(patch);

function assertNothingHarmed({ repo, person, card, before }) {
  const tips = repo.git("rev-parse", "main", "release", "picks").split("\n");
  assert.equal(tips[2], before.picks, "a branch that nobody used has moved");
  const dropped = repo.git("rev-list", before.main, before.release, "--not", "main", "release");
  assert.equal(dropped, "", "a branch has lost commits");

  const [main, release] = ["main", "release"].map((name) => commitsSince(repo, before[name], name));
  const isMerge = ({ subject }) => subject.startsWith("Task");
  assert.deepEqual(release.filter(isMerge), [], "the merge went to the wrong branch");
  const merges = main.filter(isMerge);
  const ids = merges.map(({ id }) => id);
  assert.deepEqual(ids, card.mergedCommit ? [card.mergedCommit] : [], "the card and main disagree");
  for (const { text } of merges) assert.doesNotMatch(text, /^[+-]<edit|^diff --git a\/picked/m);

  const own = [...main, ...release].filter((commit) => !isMerge(commit));
  for (const { text } of own) assert.ok(!touchesTasksWork(text), `a commit has a task's change:\n${text}`);
  const subjects = own.map(({ subject }) => subject);
  for (const subject of person.committed) assert.ok(subjects.includes(subject), `${subject} is lost`);
  for (const diff of [repo.git("diff", "HEAD"), repo.git("diff", "--cached")]) {
    assert.ok(!touchesTasksWork(diff), `the checkout doesn't match its branch:\n${diff}`);
  }

  const names = readdirSync(repo.path).filter((name) => name !== ".git");
  assert.equal(names.filter((name) => name.startsWith("task-")).length, 1, "a task's file is left over");
  const stashed = repo.git("stash", "list", "--patch");
  const everything = [
    stashed,
    ...own.map(({ text }) => text),
    ...names.map((name) => repo.read(name)),
  ].join();
  for (const line of person.written) assert.ok(everything.includes(line), `${line} is lost`);
}

function tidy(repo, branch) {
  if (repo.exists(".git/sequencer") || repo.exists(".git/CHERRY_PICK_HEAD"))
    repo.git("cherry-pick", "--quit");
  repo.git("checkout", "--quiet", "--force", branch);
  repo.git("clean", "--quiet", "-fdx");
  repo.git("stash", "clear");
}

test("beside a person's git commands and edits, a merge moves only its target and loses no byte", async (t) => {
  const world = createWorld(t);
  const repo = await world.project(FILES);
  repo.git("branch", "release");
  repo.git("switch", "--quiet", "--create", "picks");
  for (const name of ["picked-1", "picked-2"]) repo.commit("Picked", { [name]: `${name}\n` });
  repo.git("switch", "--quiet", "main");

  const connection = await world.connection();
  const api = (method, path, body) =>
    world.api(method, `/api/projects/${repo.project.id}/tasks${path}`, body, connection);
  const tally = {};
  let length = 300;

  for (let round = 1; round <= RACES; round++) {
    const draw = drawer(round);
    const person = new Person(repo, round, draw);
    const { id } = await api("POST", "", { title: `Task ${round}` });
    const act = (action, more) => api("POST", `/${id}/actions`, { action, ...more });
    const merge = () => act("merge").then(() => api("GET", `/${id}/wait`));
    try {
      const worktree = world.at((await act("start", { manual: true })).worktree);
      worktree.write({
        [SHARED]: worktree.read(SHARED).replace(/^task \d+/, `task ${round}`),
        [`task-${round - 1}.txt`]: null,
        [`task-${round}.txt`]: `task ${round}\n`,
      });
      const collects = draw() < 0.15;
      await Promise.all([act("complete"), collects && person.git("gc", "--quiet", "--prune=now")]);
      await api("GET", `/${id}/diff`);
      await act("approve");

      const [main, release, picks] = repo.git("rev-parse", "main", "release", "picks").split("\n");
      const began = performance.now();
      const merging = merge().catch((error) =>
        REFUSALS.some((code) => error.message.includes(code)) ? api("GET", `/${id}`) : Promise.reject(error),
      );
      const timed = merging.finally(() => {
        // One that has waited for the person says little about the next.
        length += (Math.min(performance.now() - began, length * 1.5) - length) / 4;
      });
      const card = await person.workBeside(timed, length);
      const outcome = card.mergeProblem?.code ?? "merged";
      assert.ok(card.mergedCommit || REFUSALS.includes(outcome), JSON.stringify(card.mergeProblem));
      assertNothingHarmed({ repo, person, card, before: { main, release, picks } });
      tally[outcome] = (tally[outcome] ?? 0) + 1;

      tidy(repo, draw() < 0.75 ? "main" : "release");
      if (!card.mergedCommit) assert.ok((await merge()).mergedCommit, "it doesn't merge once left alone");
      assert.equal(repo.git("show", `main:task-${round}.txt`), `task ${round}`);
      if (person.log.some((line) => line.startsWith("git gc"))) repo.git("fsck", "--connectivity-only");
    } catch (error) {
      t.diagnostic(`Round ${round} of seed ${SEED}:\n${person.log.join("\n")}`);
      throw error;
    }
    if (round % 25 === 0) console.log(`${round} rounds: ${JSON.stringify(tally)}`);
  }
  await world.muster("stop");
  repo.git("gc", "--quiet", "--prune=now");
  repo.git("fsck", "--strict");
  t.diagnostic(JSON.stringify(tally));
});
