// Claude Code on a runner. The engine's own machine doesn't have it.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bareWorld } from "../support/bare-world.mjs";
import { needsPodman } from "../support/runners/container.mjs";
import { basicPrograms } from "../support/runners/image.mjs";
import { FAR_MARK, locate, output, wrap } from "../support/runners/machine.mjs";
import { IMAGE, startPodman } from "../support/runners/podman.mjs";
import { needsSshd, startSshBed } from "../support/runners/ssh.mjs";
import { until } from "../support/until.mjs";
import { projectRoot } from "../support/world.mjs";
import { claude } from "./support/agents.mjs";
import { handIn, install } from "./support/bench.mjs";
import { agentLog } from "./support/log.mjs";

const PACKAGES = join(projectRoot, "tests/agents/node_modules");
const BINARY = join(PACKAGES, `@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`);
const NO_ANSWER = new Promise(() => {});

/** Gives a project with task 1 waiting. `startPlace(world)` gives a bed with the `addArguments` of the runner `far`. */
async function stage(t, startPlace) {
  const world = bareWorld(t, ["git", "sh", "mv", "rm", "nsenter"]);
  const bed = await startPlace(world);
  const inherited = Object.keys(world.env);
  const model = await install(t, world, claude, { installed: false, env: { NO_PROXY: "127.0.0.1" } });
  const named = Object.keys(world.env).filter((name) => !inherited.includes(name));
  await world.muster("runner", "add", "far", ...bed.addArguments, ...named.flatMap((it) => ["--env", it]));
  const repo = await world.project({ "config.toml": "retries = 0\n" });
  await repo.muster("task", "add", "Retry uploads", "--description", "Try thrice.", "--agent", claude.name);
  return { world, bed, model, repo };
}

/** The profile of its user leads to the pinned agent, and to no folder that might hold another. */
async function startHost(world) {
  const bed = await startSshBed(world, { loopback: true, lent: { node_modules: PACKAGES } });
  const programs = {
    ...basicPrograms(),
    git: locate("git"),
    node: join(bed.lent, "node"),
    [claude.program]: join(bed.lent, claude.installedAt),
  };
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bed.shared.path, name));
  bed.home.write({ ".profile": `PATH='${bed.shared.path}'\n` });
  return { ...bed, addArguments: [...bed.addArguments, "--as-sandbox"] };
}

/** Its containers get the pinned agent with its libraries, and this machine's network, where the model is. */
async function startContainers(world) {
  const podman = await startPodman(world);
  const libraries = (await output("ldd", [BINARY])).match(/\/\S+(?= \(0x)/g);
  const options = [
    "--network=host",
    "--env=PATH=/opt/node_modules/.bin:/usr/bin",
    `--volume=${PACKAGES}:/opt/node_modules:ro`,
    ...libraries.map((path) => `--volume=${path}:${path}:ro`),
  ];
  wrap(
    world,
    "podman",
    `[ "$1" != run ] || { shift; set -- run '${options.join("' '")}' "$@"; }\nexec '${podman.program}' "$@"`,
  );
  return { addArguments: ["--container", IMAGE], containers: () => podman.run("ps", "--all", "--quiet") };
}

test("Claude Code works over SSH, and resumes its conversation after a drop", needsSshd(), async (t) => {
  const { bed, model, repo } = await stage(t, startHost);
  const steps = [
    ...claude.replaceLine("config.toml", "retries = 0", "retries = 3"),
    claude.shell(`ls ${FAR_MARK} && whoami | tee user.txt`),
    claude.mcp("muster", "task_add_comment", { taskId: 1, text: "Half done." }),
    NO_ANSWER,
  ];
  model.script(...steps);
  await repo.muster("task", "start", 1, "--runner", "far");
  const { worktree } = await until("the agent to wait for its model", async () => {
    const task = await repo.muster("task", "show", 1);
    assert.deepEqual([task.run.problem, task.run.permissions], [null, []]);
    return model.requests.length === steps.length && task;
  });
  const before = model.requests.at(-1);
  assert.equal(before.results[2], `${FAR_MARK}\nagent`);
  assert.equal(repo.at(worktree).read("config.toml"), "retries = 3\n");

  model.script(
    ...claude.create("docs/retries.md", "Uploads are retried.\n"),
    ...handIn(claude, "Three retries. Not tested."),
  );
  await bed.drop();
  await until("the turn to go on", () => model.requests.length > steps.length);
  const { status, run } = await repo.muster("task", "wait", 1);
  assert.deepEqual([status, run.state, run.problem], ["completed", "idle", null]);
  const resumed = model.requests[steps.length];
  assert.match(resumed.prompts[0], /Retry uploads.*Try thrice\./s);
  assert.deepEqual(resumed.results.slice(0, 3), before.results.slice(0, 3));

  const { comments } = await repo.muster("task", "show", 1);
  assert.deepEqual(
    comments.map(({ text }) => text),
    ["Half done.", "Three retries. Not tested."],
  );
  const { calls } = await agentLog(repo);
  assert.equal(calls.find(({ kind }) => kind === "edit").input, "config.toml\n-retries = 0\n+retries = 3");

  await repo.muster("review", "approve", 1);
  await repo.muster("merge", 1);
  assert.deepEqual(
    ["config.toml", "docs/retries.md", "user.txt"].map((path) => repo.git("show", `main:${path}`)),
    ["retries = 3", "Uploads are retried.", "agent"],
  );
  assert.equal(repo.git("ls-tree", "-r", "--name-only", "main"), "config.toml\ndocs/retries.md\nuser.txt");
  await until("the host to be empty", async () => (await bed.leftovers()).length === 0);
  assert.deepEqual(model.otherHosts, []);
});

test("Claude Code resumes its conversation in a new container", needsPodman(), async (t) => {
  const { world, bed, model, repo } = await stage(t, startContainers);
  model.script(claude.shell("echo Noted | tee note.txt /tmp/note.txt"), { text: "I have made a note." });
  await repo.muster("task", "start", 1, "--runner", "far", "--wait");
  assert.deepEqual(model.requests.at(-1).results, ["Noted"]);
  assert.notEqual(await bed.containers(), "");

  await world.muster("stop");
  await until("the container to be removed", async () => (await bed.containers()) === "");

  const look = claude.shell("cat note.txt; test -e /tmp/note.txt || echo Gone");
  model.script(look, ...handIn(claude, "Nothing to test."));
  const { status } = await repo.muster("task", "follow-up", 1, "And now?", "--wait");
  assert.equal(status, "completed");
  const { prompts, results } = model.requests.at(-1);
  assert.match(prompts[0], /Retry uploads.*Try thrice\./s);
  assert.match(prompts.at(-1), /And now\?/);
  assert.deepEqual(results.slice(0, 2), ["Noted", "Noted\nGone"]);
  assert.deepEqual(model.otherHosts, []);
});
