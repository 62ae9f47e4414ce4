// A world in which pinned agents are installed, and the scripted model is all that they can reach.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { bareWorld } from "../../support/bare-world.mjs";
import { projectRoot } from "../../support/world.mjs";
import { codex } from "./agents.mjs";
import { KEY, ScriptedModel } from "./model.mjs";

/** Puts `agent` in a bare world whose engine has not started, and gives its model. */
export async function install(t, world, agent, { key = KEY, installed = true, notes, env } = {}) {
  const model = await ScriptedModel.start(agent.api);
  t.after(() => model.stop());
  if (installed) {
    symlinkSync(join(projectRoot, "tests/agents", agent.installedAt), join(world.env.PATH, agent.program));
  }
  const settings = agent.settings({ url: model.url, key, notes });
  world.at(world.home).write(settings.files);
  const offline = { HTTP_PROXY: model.url, HTTPS_PROXY: model.url, NO_BROWSER: "1" };
  Object.assign(world.env, offline, settings.env, env);
  return model;
}

/** Gives a project of `files`, with task 1 waiting to be started on `agent`. */
export async function createBench(t, agent, { files, ...options } = {}) {
  const world = bareWorld(t);
  const model = await install(t, world, agent, options);
  const repo = await world.project(files);
  await repo.muster("task", "add", "Retry uploads", "--description", "Try thrice.", "--agent", agent.name);

  /** Runs a command with `--wait`. Where Codex's sandbox can't start, as in a container, it asks to edit. */
  async function work(...args) {
    const task = await repo.muster(...args, "--wait");
    const asksToEdit = agent === codex && task.run.permissions[0]?.title.startsWith("Edit ");
    return asksToEdit ? work("permission", "allow", 1) : task;
  }
  const sandboxed = (await world.api("GET", "/api/sandbox")).problem === null;
  return { home: world.at(world.home), repo, model, work, sandboxed, world };
}

/** The steps with which a model hands in task 1. */
export const handIn = (agent, text) => [
  agent.mcp("muster", "task_add_comment", { taskId: 1, text }),
  agent.mcp("muster", "task_complete", { taskId: 1 }),
  { text: "The task is complete." },
];

/** The commands and edits that a task's agent is asking about. */
export const asked = (task) => task.run.permissions.map(({ detail }) => detail);

/** What `muster doctor` finds wrong with the agent, or null. */
export async function diagnosis({ repo }, agent) {
  const { agents } = JSON.parse((await repo.run("doctor", "--json")).stdout);
  return agents.find(({ name }) => name === agent.name).problem;
}
