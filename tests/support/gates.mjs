// Projects with a setup and checks, and the steps that take a task through them to a merge.

import assert from "node:assert/strict";
import { EventEmitter, on, once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { numbered, sharedWorld } from "./tasks.mjs";

/** A shared world whose `configured(toml, files)` gives a project that has this muster.toml, trusted. */
export function gatedWorld(options) {
  const { world, newProject } = sharedWorld(options);
  const configured = async (toml, files = {}) => {
    const repo = await newProject({ "a.txt": numbered(), "muster.toml": toml, ...files });
    await repo.muster("project", "trust");
    return repo;
  };
  return { world, newProject, configured };
}

/** A shell command that waits until the test lets it go. `next()` gives each run of it as it arrives. */
export async function latch(t) {
  const arrivals = new EventEmitter();
  const queue = on(arrivals, "run");
  const server = createServer((request, response) => {
    const cwd = decodeURIComponent(request.url.slice(1));
    const ended = once(response, "close");
    arrivals.emit("run", { cwd, ended, release: (code = 0) => response.end(String(code)) });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const ask = `fetch("http://127.0.0.1:${server.address().port}/" + encodeURIComponent(process.cwd()))`;
  return {
    command: `node -e '${ask}.then((reply) => reply.text()).then((code) => process.exit(Number(code)))'`,
    next: async () => (await queue.next()).value[0],
  };
}

/** Whether a `fetch` failed because its server has gone. A kept-alive connection gives the last two codes. */
export const isClosedPort = ({ cause }) =>
  ["ECONNREFUSED", "ECONNRESET", "UND_ERR_SOCKET"].includes(cause?.code);

/** Text as a TOML string. */
export const quoted = JSON.stringify;

/** A task that is completed, checked and approved. */
export async function approvedTask(repo, files, title) {
  const task = await checkedTask(repo, files, title);
  await repo.muster("review", "approve", task.id);
  return task;
}

export async function checkedTask(repo, files, title) {
  const task = await repo.manualTask(title);
  task.worktree.write(files);
  return { ...task, card: await repo.muster("task", "complete", task.id, "--wait") };
}

/** The task, once nothing is under way for it. */
export function atRest(world, repo, id) {
  return world.api("GET", `/api/projects/${repo.project.id}/tasks/${id}/wait`);
}

export async function jobsOf(repo, id) {
  return (await repo.muster("job", "list", id)).jobs;
}

export async function outputOf(repo, id, job) {
  return (await repo.muster("job", "log", id, job)).output;
}

export async function happenings(repo, id, kind) {
  const { events } = await repo.muster("task", "timeline", id);
  return events.map(({ what }) => what).filter((what) => what.kind === kind);
}

export function script(folder, path, body) {
  folder.write({ [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder.path, path), 0o755);
}

/** Asserts that a merge is refused with `code` and moves nothing, and gives the refusal. */
export async function refusedMerge(repo, id, code, ...flags) {
  const before = repo.git("rev-parse", "main");
  const refusal = await repo.refusal("merge", id, ...flags);
  assert.equal(refusal.code, code, refusal.message);
  assert.equal(repo.git("rev-parse", "main"), before);
  return refusal;
}
