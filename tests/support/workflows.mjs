// A project whose workflows are played by a puppet.

import assert from "node:assert/strict";
import { addPuppet } from "./puppet.mjs";
import { completedTask, sharedWorld } from "./tasks.mjs";
import { until } from "./until.mjs";
import { BUG, CHECKS, contentReport, PROJECT } from "./workflow-sample.mjs";

const PATIENCE_MS = 60_000;

/** A promise that fails by itself in the end, so that a run which stalls can't hang the suite. */
function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  parts.promise.catch(() => {});
  setTimeout(parts.reject, PATIENCE_MS, new Error("The run has stalled")).unref();
  return parts;
}

/**
 * A shared world whose `newBench(t, options)` gives a `Bench`. `toml` is added to the checks in muster.toml,
 * `files` to the project, and `change` is what task 1 has completed; with null, the task is not started.
 */
export function workflowWorld() {
  const { world, newProject } = sharedWorld();
  async function newBench(t, { checks = CHECKS, toml = "", files, change = BUG } = {}) {
    const repo = await newProject({ ...PROJECT, "muster.toml": checks + toml, ...files });
    await repo.muster("project", "trust");
    const bench = new Bench(world, repo);
    bench.agent = await bench.addAgent(t);
    if (change) bench.worktree = (await completedTask(repo, change, "Add two numbers")).worktree;
    else await repo.muster("task", "add", "Add two numbers");
    return bench;
  }
  return { world, newBench };
}

/** Ends a step with a content agent's report, in which `more` replaces what it names. */
export async function report(turn, { writes = {}, ...more } = {}) {
  turn.worktree.write(writes);
  await turn.call("report_submit", { ...contentReport(turn.env.MUSTER_STEP, turn.prompt), ...more });
  turn.end();
}

/** A move that does nothing, so that the test can: `await move.turn`. */
export function held() {
  const { promise, resolve } = deferred();
  return Object.assign((turn) => resolve(turn), { turn: promise });
}

export const silence = (turn) => turn.end();
export const crash = (turn) => void turn.run.socket.destroy();

/** Each finding's values of these fields, in the run's order. */
export const findingsOf = (run, ...fields) => run.findings.map((it) => fields.map((field) => it[field]));

class Bench {
  /** Every turn so far, each with its `name`: "critic", or "review/security" where the role differs from the step. */
  turns = [];
  #moves = {};
  #connection;
  #slip = deferred();

  constructor(world, repo) {
    Object.assign(this, { world, repo });
  }

  /** Another puppet that plays from the same script. Gives its name. */
  async addAgent(t) {
    const puppet = await addPuppet(t, this.world);
    const play = async () => {
      for (;;) this.#play(await puppet.nextTurn(), puppet.name).catch(this.#slip.reject);
    };
    void play();
    return puppet.name;
  }

  /**
   * Sets the next moves under each turn's name. A move is what `report` takes, or a function that is given the
   * turn. A step with no move left reports that all is well.
   */
  script(moves) {
    for (const [name, next] of Object.entries(moves)) this.#moves[name] = [next].flat();
  }

  async #play(turn, agent) {
    const { MUSTER_STEP: step = turn.seat, MUSTER_ROLE: role = step } = turn.env;
    const name = role === step ? step : `${step}/${role}`;
    this.turns.push(Object.assign(turn, { name, agent }));
    const move = this.#moves[name]?.shift();
    await (typeof move === "function" ? move(turn) : report(turn, move));
  }

  get played() {
    return this.turns.map(({ name }) => name);
  }

  turnsOf(name) {
    return this.turns.filter((turn) => turn.name === name);
  }

  /** Calls a route of the project as the person. It fails as soon as a move has. */
  async api(method, path, body) {
    this.#connection ??= await this.world.connection();
    const route = `/api/projects/${this.repo.project.id}${path}`;
    return Promise.race([this.world.api(method, route, body, this.#connection), this.#slip.promise]);
  }

  async reconnect() {
    this.#connection = await this.world.connection();
  }

  /** Starts a run on task 1. `options` are those of `NewRun`. */
  async start(workflow, moves = {}, options = {}) {
    this.script(moves);
    this.id = (await this.api("POST", "/tasks/1/runs", { workflow, agent: this.agent, ...options })).id;
  }

  /** The latest run, once it has an outcome or asks for permission. */
  wait() {
    return this.api("GET", `/runs/${this.id}/wait`);
  }

  async run(...args) {
    await this.start(...args);
    return this.wait();
  }

  /** The shortest run there is: the checks, the critic and security. */
  hotfix(moves, options) {
    return this.run("code-production", moves, { hotfix: true, ...options });
  }

  act(action, more) {
    return this.api("POST", `/runs/${this.id}/actions`, { action, ...more });
  }

  async answer(choice, reason) {
    await this.act("answer", { choice, reason });
    return this.wait();
  }

  async resume() {
    await this.act("resume");
    return this.wait();
  }

  /** The project's `count`th run, which something else starts, once it has an outcome. */
  async awaitRun(count) {
    const begun = await until(`run ${count}`, async () => (await this.api("GET", "/runs")).runs[count - 1]);
    this.id = begun.id;
    return this.wait();
  }

  task(id = 1) {
    return this.api("GET", `/tasks/${id}`);
  }

  /** Replaces the project's settings, and trusts them. */
  async configure(toml) {
    this.repo.write({ "muster.toml": toml });
    await this.repo.muster("project", "trust");
  }
}

/** Says why a run ended, if that was not with `outcome`. */
export function assertOutcome(run, outcome, reason = /./) {
  assert.equal(run.outcome, outcome, run.reason);
  assert.match(run.reason, reason);
}
