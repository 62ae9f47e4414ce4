// What the tests of checks and merges share: a project with commands, and tasks in it.

import { addPuppet } from "../support/puppet.mjs";
import { createFastWorld, openPage } from "./support.mjs";

/** A shell command that goes on until `release(name)`, so that a test can look at it while it runs. */
export const heldUntil = (name) => `until [ -e "$HOME/bin/${name}" ]; do sleep 0.05; done`;

/** A project whose muster.toml is `config`. */
export async function configuredProject(
  t,
  config,
  { trusted = true, files = { "a.txt": "base\n" }, evidence } = {},
) {
  const world = createFastWorld(t, {}, { evidence });
  // For stand-ins, which have to be on the engine's path before it starts. Being on it, the folder is
  // also one that a command in the sandbox can watch.
  world.write({ "home/bin/.keep": "" });
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
  const repository = await world.project({ ...files, "muster.toml": config });
  const route = `/projects/${repository.project.id}`;
  const api = (method, path, body) => world.api(method, `/api${route}${path}`, body);
  const { untrusted } = await api("GET", "/settings");
  if (trusted && untrusted) await api("POST", "/trust", { commands: untrusted });

  async function completed(title, edits) {
    const task = await repository.manualTask(title);
    task.worktree.write(edits);
    await repository.muster("task", "complete", task.id);
    return task;
  }

  async function approved(title, edits) {
    const task = await completed(title, edits);
    await repository.muster("review", "approve", task.id);
    return task;
  }

  return {
    world,
    repository,
    api,
    completed,
    approved,
    open: (path = "") => openPage(world, route + path),
    release: (name) => world.at(world.home).write({ [`bin/${name}`]: "" }),
  };
}

/** A lead and two developers, all on one puppet. */
export async function puppetTeam(t, config = "") {
  const project = await configuredProject(t, config);
  const puppet = await addPuppet(t, project.world);
  await project.api("POST", "/team", { kind: "trio", agent: puppet.name });
  return { ...project, puppet };
}
