// The same tests for every runner.

import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { gatedWorld } from "../support/gates.mjs";
import { addFarPuppet } from "../support/runners/far-puppet.mjs";
import { processes } from "../support/runners/machine.mjs";
import { until } from "../support/until.mjs";
import { testCommands } from "./commands.mjs";
import { testFaults } from "./faults.mjs";
import { testFiles } from "./files.mjs";
import { testTurns } from "./turns.mjs";

const ENV = {
  MUSTER_RUNNER_PATIENCE: "3",
  NAMED: 'it\'s "named" $HOME',
  UNNAMED: "kept-here",
  ANTHROPIC_API_KEY: "kept-here",
};

/** `more` are tests that only this runner has. */
export async function testRunner(startBed, more) {
  const setting = await setUpBed(startBed);
  for (const tests of [testTurns, testFiles, testCommands, testFaults, more]) tests(setting);
}

export async function setUpBed(startBed) {
  const { world, configured } = gatedWorld({ env: ENV });
  const bed = await startBed(world).catch(async (failure) => {
    // Node runs no `after` hook when a file throws before its first test.
    await world.dispose();
    throw failure;
  });
  let runners = 0;

  /** A project, a puppet and a runner, which is added with `place` and `flags`. None may leave anything behind. */
  async function stage(t, { toml = "", files, place = bed.addArguments, flags = [] } = {}) {
    const repo = await configured(toml, files);
    const runner = `runner${++runners}`;
    await world.muster("runner", "add", runner, ...place, ...flags);
    const made = new Stage({ world, bed, repo, runner, earlier: await bed.leftovers() });
    t.after(() => made.clear());
    made.puppet = await addFarPuppet(t, world, bed);
    return made;
  }

  return { world, bed, stage };
}

class Stage {
  #open = [];

  constructor(parts) {
    Object.assign(this, parts);
  }

  /** Adds a task, starts it on the runner, and gives its id. */
  async start({ agent = this.puppet.name, flags = [] } = {}) {
    const { id } = await this.repo.muster("task", "add", "A task", ...flags);
    this.#open.push(id);
    await this.repo.muster("task", "start", id, "--agent", agent, "--runner", this.runner);
    return id;
  }

  /** The same, but it gives the first turn. */
  async begin(options) {
    const id = await this.start(options);
    return this.nextTurn(id);
  }

  /** If none comes, the failure says how the task stands. */
  async nextTurn(id) {
    const turn = await this.puppet.nextTurn().catch((failure) => this.#explain(id, failure));
    assert.equal(turn.id, id);
    return turn;
  }

  task(id) {
    return this.repo.muster("task", "show", id);
  }

  /** The task's worktree on this machine. */
  async worktree(id) {
    return this.repo.at((await this.task(id)).worktree);
  }

  /** The task's `run`, once it passes `check`. */
  runWhen(id, what, check) {
    return until(what, async () => {
      const { run } = await this.task(id);
      return check(run) && run;
    }).catch((failure) => this.#explain(id, failure));
  }

  /** The problem of a turn that waits to be tried again. */
  async lost(id) {
    const { state, problem } = await this.runWhen(id, "the loss to show", (run) => run.problem);
    assert.equal(problem.code, "runner_lost", problem.message);
    assert.notEqual(state, "failed");
    return problem;
  }

  /** Starts a task whose turn must fail for good, and gives the problem. */
  async unusable(options) {
    const id = await this.start(options);
    const { state, problem } = await this.runWhen(id, "the turn to fail", (run) => run.problem);
    assert.deepEqual([state, problem.code], ["failed", "runner_unusable"], problem.message);
    assert.ok(problem.hint);
    return problem;
  }

  /** What the doctor says of the runner. */
  async health() {
    const { stdout } = await this.repo.run("--json", "doctor");
    return JSON.parse(stdout).runners.find(({ name }) => name === this.runner);
  }

  /** Has the agent leave two processes running, one in a session of its own. Gives a way to wait for their end. */
  async strays(turn) {
    const command = `sleep ${randomInt(1e6, 1e9)}`;
    const count = () => processes().filter((each) => each.command === command).length;
    await turn.sh(`exec >/dev/null 2>&1; ${command} & (trap '' TERM HUP; setsid ${command} &)`);
    await until("the strays to start", () => count() === 2);
    return () => until("the strays to end", () => count() === 0, 30_000);
  }

  /** Waits until `list` has nothing that came with this test. */
  async nothingLeft(list = this.bed.leftovers) {
    const left = async () => (await list()).filter((name) => !this.earlier.includes(name));
    await until("the far side to be empty", async () => (await left()).length === 0, 30_000).catch(async () =>
      assert.deepEqual(await left(), [], "something is left on the far side"),
    );
  }

  async clear() {
    await this.bed.mend();
    for (const id of this.#open) {
      const { closed, mergedCommit } = await this.task(id);
      if (!closed && !mergedCommit) await this.repo.muster("task", "close", id);
    }
    await this.nothingLeft();
    await this.world.muster("runner", "remove", this.runner);
  }

  async #explain(id, failure) {
    const { run, setup } = await this.task(id);
    throw new Error(`${failure.message}: ${JSON.stringify({ run, setup })}`);
  }
}
