// Who the engine lets in, and its stream of events.

import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject } = sharedWorld();

const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** A request to this test's engine. Unlike `fetch`, it sends the Host and Origin that it is given. */
async function send(method, path, headers = {}) {
  const { url } = await world.muster("status");
  const [response] = await once(request(url + path, { method, headers, agent: false }).end(), "response");
  return response;
}

const status = async (...args) => (await send(...args)).destroy().statusCode;

/** Gives a function that reads the stream's next push that passes a check. */
async function subscribe(t, query = "") {
  const response = await send("GET", `/api/events${query}`, bearer((await world.connection()).token));
  t.after(() => void response.destroy());
  const lines = createInterface({ input: response })
    .on("error", () => {})
    [Symbol.asyncIterator]();
  return async (wanted) => {
    for (;;) {
      const { value } = await lines.next();
      const push = value.startsWith("data:") && JSON.parse(value.slice(5));
      if (push?.type === wanted) return push;
    }
  };
}

test("every route wants the token, which only its owner can read", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "A task");
  const { url, token } = await world.connection();
  assert.equal(new URL(url).hostname, "127.0.0.1");
  assert.equal(statSync(`${world.musterHome}/token`).mode & 0o077, 0);

  const task = `/api/projects/${repo.project.id}/tasks/1`;
  for (const route of [
    "GET /api/status",
    "GET /api/events",
    `GET ${task}`,
    `POST ${task}/actions`,
    "POST /api/shutdown",
    "POST /mcp",
  ]) {
    for (const headers of [{}, bearer(""), bearer(token.slice(0, -1)), bearer(`${token}0`)]) {
      assert.equal(await status(...route.split(" "), headers), 401, route);
    }
  }
  assert.equal(await status("GET", task, bearer(token)), 200);
  assert.ok(!(await (await fetch(url)).text()).includes(token), "the page itself holds no token");
});

test("another site's Host or Origin is refused even with the token; a tunnel and the window are not", async () => {
  const { url, token } = await world.connection();
  for (const [headers, expected] of [
    [{ host: "other.example" }, 403],
    [{ host: "localhost.other.example" }, 403],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: url }, 200],
    [{ origin: "tauri://localhost" }, 200],
    [{ host: "localhost:9000", origin: "http://localhost:9000" }, 200],
  ]) {
    assert.equal(
      await status("GET", "/api/projects", { ...bearer(token), ...headers }),
      expected,
      JSON.stringify(headers),
    );
  }
  assert.equal(await status("GET", "/", { host: "other.example" }), 403);
});

test("MCP never acts as the person", async () => {
  assert.equal(await status("POST", "/mcp", bearer((await world.connection()).token)), 403);
});

test("a run's token can't do the person's part, and expires with the run", async (t) => {
  const repo = await newProject();
  const turn = await (await addPuppet(t, world)).begin(repo);
  const headers = bearer(turn.env.MUSTER_TOKEN);
  const project = `/api/projects/${repo.project.id}`;
  assert.equal(await status("GET", `${project}/tasks`, headers), 200);
  assert.equal(await status("POST", "/api/shutdown", headers), 403);
  assert.equal(await status("GET", `/api/projects/${(await newProject()).project.id}/tasks`, headers), 403);
  assert.equal(await status("GET", `${project}/tasks/1/drafts`, headers), 403);
  const minted = await fetch(`${turn.env.MUSTER_URL}${project}/mcp-tokens`, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: "{}",
  });
  assert.equal(minted.status, 403);

  await turn.finish(repo);
  await until("the token to expire", async () => (await status("POST", "/mcp", headers)) === 401, 15_000);
  assert.equal((await turn.worktree.refusal("task", "list")).code, "unauthorized");
});

test("a stream resumes after a sequence number with no event lost or repeated, even across a restart", async (t) => {
  const repo = await newProject();
  const live = await subscribe(t);
  const hello = await live("hello");
  await repo.muster("task", "add", "Heard");
  const { event: heard } = await live("event");
  assertHas(heard, { seq: hello.seq + 1, project: repo.project.id, task: 1, actor: "user" });

  await repo.muster("task", "add", "Missed");
  await world.muster("stop");
  await repo.muster("task", "add", "Missed too");
  const resumed = await subscribe(t, `?after=${heard.seq}`);
  await repo.muster("task", "add", "Live again");
  for (const task of [2, 3, 4]) assertHas((await resumed("event")).event, { seq: hello.seq + task, task });
});

test("an edit in a worktree is pushed", async (t) => {
  const repo = await newProject();
  const { id, worktree } = await repo.manualTask();
  const next = await subscribe(t);
  await next("hello");
  worktree.write({ "b.txt": "b\n" });
  assertHas(await next("worktree"), { project: repo.project.id, task: id });
});
