// Starting and stopping the engine.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import { createWorld } from "../support/world.mjs";

const NOT_RUNNING = { running: false, pid: null, url: null };

test("status and stop start no engine; any other command does, and it logs to a file", async (t) => {
  const world = createWorld(t);
  for (const command of ["status", "stop", "status"]) assertHas(await world.muster(command), NOT_RUNNING);
  await world.muster("project", "list");
  const { running, pid } = await world.muster("status");
  assert.ok(running && process.kill(pid, 0));
  await world.muster("stop");
  assertHas(await world.muster("status"), NOT_RUNNING);
  assert.match(world.read(`data/logs/${readdirSync(`${world.musterHome}/logs`)[0]}`), /INFO/);
});

test("commands that race to start the engine share one, and each task gets its own number", async (t) => {
  const world = createWorld(t);
  const repo = await world.project();
  await world.muster("stop");
  const tasks = await Promise.all([..."abcdef"].map((title) => repo.muster("task", "add", title)));
  assert.deepEqual(tasks.map(({ id }) => id).sort(), [1, 2, 3, 4, 5, 6]);
});

test("serve refuses a port that is taken, uses one that is free, and ends on a signal", async (t) => {
  const world = createWorld(t);
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  const { port } = holder.address();
  const refusal = await world.refusal("serve", "--port", port).finally(() => holder.close());
  assert.match(refusal.message, new RegExp(port));

  const engine = world.spawn(world.bin, ["serve", "--port", port]);
  await once(engine.stdout, "data");
  assertHas(await world.muster("status"), {
    running: true,
    pid: engine.pid,
    url: `http://127.0.0.1:${port}`,
  });
  engine.kill("SIGINT");
  assert.deepEqual(await once(engine, "exit"), [0, null]);
  assertHas(await world.muster("status"), NOT_RUNNING);
});

test("with no display, open prints an address that holds the token", async (t) => {
  const world = createWorld(t);
  const { stdout } = await world.run("open", "--browser");
  const { url, token } = await world.connection();
  assert.ok(stdout.includes(`${url}/#token=${token}`), stdout);
});

test("a data folder that can't be made is named", async (t) => {
  const world = createWorld(t);
  world.write({ "a-file": "" });
  const { message } = await world
    .withEnv({ MUSTER_HOME: `${world.path}/a-file/data` })
    .refusal("project", "list");
  assert.match(message, /a-file/);
});
