// A board after a year of 5,000 merged tasks, against a new one.

import { execFileSync } from "node:child_process";
import { land } from "../support/tasks.mjs";
import { World } from "../support/world.mjs";
import { edit, fixture, medians, rest, timed } from "./fixture.mjs";
import { against } from "./report.mjs";
import { launch } from "./window.mjs";

const ROUNDS = 5;
const MERGED = 5000;

/** Copies the only task with its revisions and events. Each copy also gets three jobs, and waits for the one before. */
const COPY_THE_TASK = `
  BEGIN;
  INSERT INTO tasks (key, project, number, uuid, title, description, target, state, section, assignment, workspace,
      revision, counts, sent_back, run_state, run_problem, merge_problem, gates, teamwork, created_at, updated_at)
    SELECT value, project, value, printf('%036d', value), title, description, target, state, section, assignment, workspace,
      revision, counts, sent_back, run_state, run_problem, merge_problem, gates, teamwork, created_at, updated_at
    FROM tasks, generate_series(2, ${MERGED});
  INSERT INTO revisions SELECT value, number, base, tree, head, author, turn, created_at
    FROM revisions, generate_series(2, ${MERGED});
  INSERT INTO events (project, task, actor, at, what) SELECT project, value, actor, at, what
    FROM generate_series(2, ${MERGED}), events WHERE task = 1 ORDER BY value, seq;
  INSERT INTO jobs (task, kind, place, name, command, commands, state, started_at, ended_at)
    SELECT key, 'check', 'task', 'check' || value, 'true', '', 'passed', created_at, updated_at
    FROM tasks, generate_series(1, 3);
  INSERT INTO blockers SELECT value, value - 1 FROM generate_series(2, ${MERGED});
  COMMIT;`;

/** A project with one merged task and one to do. */
async function install(world, { aged }) {
  const repo = await fixture(world, "repo");
  const { id, worktree } = await repo.manualTask();
  edit(worktree, 1, 0.01);
  await repo.muster("task", "complete", id);
  await land(repo, id);
  await world.muster("stop");
  if (aged) execFileSync("sqlite3", ["-bail", `${world.musterHome}/muster.db`], { input: COPY_THE_TASK });
  await repo.muster("task", "add", "A task");
  return repo;
}

async function measure(world, repo) {
  await world.muster("stop");
  const engine = await timed(() => repo.muster("project", "list"));
  await rest(world);
  const [board] = await launch(world, `/projects/${repo.project.id}`);
  const { id } = await repo.muster("task", "add", "A task");
  await rest(world);
  const start = await timed(() => repo.muster("task", "start", id, "--manual"));
  await repo.muster("task", "delete", id);
  return [engine, board, start];
}

export const YEAR_PARTS = {
  async year(world) {
    const newWorld = new World({ spares: true });
    world.onDispose(() => newWorld.dispose());
    const [old, fresh] = [await install(world, { aged: true }), await install(newWorld, { aged: false })];
    const times = await medians(ROUNDS, async () => [
      ...(await measure(world, old)),
      ...(await measure(newWorld, fresh)),
    ]);
    const names = ["start the engine", "window to the board", "start a task"];
    for (const [at, name] of names.entries()) {
      against(`After 5,000 merged tasks: ${name}`, times[at], 1.2, times[at + names.length], "a new install");
    }
  },
};
