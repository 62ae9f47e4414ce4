// A project with a team of puppets, one for each member.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { addPuppet } from "./puppet.mjs";
import { numbered, sharedWorld } from "./tasks.mjs";
import { until } from "./until.mjs";

const PATIENCE_MS = 60_000;

/**
 * A shared world whose `newTeam(t, members, options)` gives a `Team`. `members` has each one's settings under its
 * name. The one called `lead` is the lead. `toml` is the project's muster.toml, trusted.
 */
export function teamWorld(options) {
  const { world, newProject } = sharedWorld(options);
  async function newTeam(t, members, { toml, files } = {}) {
    const repo = await newProject({ "a.txt": numbered(), ...(toml && { "muster.toml": toml }), ...files });
    if (toml) await repo.muster("project", "trust");
    const team = new Team(world, repo);
    for (const [name, { resumes, ...settings }] of Object.entries(members)) {
      const puppet = await addPuppet(t, world, { resumes });
      team.puppets[name] = puppet;
      const role = name === "lead" ? "lead" : "developer";
      await team.api("POST", "/members", { name, agent: puppet.name, role, ...settings });
    }
    return team;
  }
  return { world, newProject, newTeam };
}

class Team {
  puppets = {};
  #connection;

  constructor(world, repo) {
    Object.assign(this, { world, repo });
  }

  /** Calls a route of the project as the person. It keeps the connection, since tests ask often. */
  async api(method, path, body) {
    this.#connection ??= await this.world.connection();
    return this.world.api(method, `/api/projects/${this.repo.project.id}${path}`, body, this.#connection);
  }

  /** Kills the engine and starts another. */
  async crash() {
    await this.world.crash();
    this.#connection = await this.world.connection();
  }

  /** The member's next turn, which must be in this `seat`. */
  async turn(name, seat) {
    const late = pause(PATIENCE_MS, null, { ref: false });
    const turn = await Promise.race([this.puppets[name].nextTurn(), late]);
    assert.ok(turn, `${name} was never given a turn as ${seat}`);
    assert.equal(turn.seat, seat, turn.prompt);
    return turn;
  }

  /** How many processes have been started for each member. */
  get launches() {
    return Object.fromEntries(Object.entries(this.puppets).map(([name, { runs }]) => [name, runs.length]));
  }

  task(id) {
    return this.api("GET", `/tasks/${id}`);
  }

  /** The task, once nothing is under way for it. */
  atRest(id) {
    return this.api("GET", `/tasks/${id}/wait`);
  }

  /** The goal, once no agent has anything left to do for it. */
  goalAtRest({ id }) {
    return this.api("GET", `/goals/${id}/wait`);
  }

  /** Starts or stops a goal. */
  steer({ id }, action) {
    return this.api("POST", `/goals/${id}/actions`, { action });
  }

  /** Gives the `goal`, and the turn in which the `lead` is to plan it. */
  async ask(text = "A goal", options) {
    const goal = await this.api("POST", "/goals", { text, ...options });
    return { goal, lead: await this.turn("lead", "desk") };
  }

  /** A goal for which the lead has made `tasks`, each the input of a `task_create`. */
  async plan(tasks, options) {
    const { goal, lead } = await this.ask("A goal", options);
    for (const task of tasks) await lead.call("task_create", { subject: "A task", ...task });
    lead.end();
    return goal;
  }

  /** Adds a task outside any goal, which starts as soon as it can. */
  assign(owner, more) {
    return this.api("POST", "/tasks", { title: "A task", owner, start: true, ...more });
  }

  /** Has `owner` do its next task by writing `files`, and gives that turn. */
  async work(owner, files) {
    const turn = await this.turn(owner, "owner");
    await turn.handIn(files);
    turn.end();
    return turn;
  }

  /** A task outside any goal that `owner` has completed. */
  async completed(owner, files = { "b.txt": "b\n" }) {
    const { id } = await this.assign(owner);
    await this.work(owner, files);
    return this.atRest(id);
  }

  send(message) {
    return this.api("POST", "/messages", message);
  }

  async messages() {
    return (await this.api("GET", "/messages")).messages;
  }

  async member(name) {
    return (await this.api("GET", "/members")).members.find((member) => member.name === name);
  }

  /** The member, once its desk is in this state. */
  desk(name, state = "idle") {
    return until(`the desk of ${name} to be ${state}`, async () => {
      const member = await this.member(name);
      return member.run.state === state && member;
    });
  }

  /** Has the lead do nothing about its news, which must leave these tasks needing the person for `reason`. */
  async leaveToThePerson(lead, ids, reason) {
    lead.end();
    for (const id of ids) {
      await until(`#${id} to need the person`, async () => (await this.task(id)).attention === reason);
    }
  }

  /** This project's part of what waits for the person. */
  async needsYou() {
    const all = await this.world.api("GET", "/api/attention", undefined, this.#connection);
    const ours = (list) => list.filter(({ project }) => project === this.repo.project.id);
    return Object.fromEntries(Object.entries(all).map(([kind, list]) => [kind, ours(list)]));
  }
}

/** Gives a reviewer's verdict, `approve` or `request_changes`, and ends its turn. */
export async function rule(turn, verdict, more) {
  const task = await turn.call(`review_${verdict}`, { taskId: turn.id, ...more });
  turn.end();
  return task;
}

/** The id that a reviewer's prompt gives to the hunk which adds this line. */
export function hunkAdding(prompt, line) {
  const hunk = prompt.split(/^Hunk /m).find((text) => text.includes(`\n+${line}\n`));
  assert.ok(hunk, `no hunk adds ${line}`);
  return hunk.split(" ")[0];
}
