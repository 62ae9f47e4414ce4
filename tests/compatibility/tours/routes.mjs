// Calls every route on the recorded board. Each must succeed, unless a refusal is named.

import assert from "node:assert/strict";
import { AGENT, openThreads, TASK } from "../support/board.mjs";

export async function tourRoutes(board) {
  const { url, token } = await board.world.connection();

  /** `route` is as in the manual. `options` has the value of each name in capitals, and `query`, `body` and `refusal`. */
  async function call(route, { query = "", body, refusal, ...names } = {}) {
    const [method, template] = route.split(" ");
    const path = template.replace(/[A-Z]+/g, (name) => encodeURIComponent({ P: 1, ...names }[name]));
    const response = await fetch(url + path + query, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const result = await read(response);
    assert.equal(result.error?.code, refusal, `${route}: ${JSON.stringify(result)}`);
    assert.equal(response.ok, !refusal, route);
    return board.note(route, result);
  }
  const under = (base) => (route, options) => {
    const [method, path = ""] = route.split(" ");
    return call(`${method} ${base}${path}`, options);
  };
  const project = under("/api/projects/P");
  const task = (T, route, options) => under("/api/projects/P/tasks/T")(route, { T, ...options });

  for (const part of [reading, reviewing, workflows, teams, settings, engine]) {
    await part({ ...board, call, project, task });
  }
}

/** Of an event stream, the first message. */
async function read(response) {
  const type = response.headers.get("content-type") ?? "";
  if (type.includes("json")) return response.json();
  if (!type.includes("event-stream")) return response.text();
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    const [, data] = text.match(/^data: ?(.*)\n/m) ?? [];
    if (data) return JSON.parse(data);
  }
}

async function reading({ repo, call, project, task }) {
  for (const name of ["status", "activity", "attention", "agents", "doctor", "sandbox", "projects"]) {
    await call(`GET /api/${name}`);
  }
  await call("GET /api/events", { query: "?after=0" });
  await call("GET /api/projects/locate", { query: `?path=${encodeURIComponent(repo.path)}` });
  for (const name of ["branches", "prompts", "usage", "export", "disk", "tasks"])
    await project(`GET /${name}`);
  await project("GET /search", { query: "?q=hyphen" });
  await task(TASK.merged, "GET /timeline");
  await task(TASK.unfinished, "GET /log", { query: "?turn=1" });
  const { jobs } = await task(TASK.completed, "GET /jobs");
  await task(TASK.completed, "GET /jobs/ID/output", { ID: jobs[0].id, query: "?after=0" });
}

async function reviewing({ repo, project, task }) {
  const id = TASK.review;
  const { uuid } = await task(id, "GET", { query: "?fresh=true" });
  await task(uuid, "PATCH", { body: { title: "Spell", labels: ["text"] } });
  const hunk = (await task(id, "GET /diff")).files[0].hunks[2].id;
  await task(id, "GET /revisions");
  await task(id, "GET /hunks/ID/origin", { ID: hunk });
  assert.match(await task(id, "GET /blobs/ID", { ID: repo.git("rev-parse", "main:a.txt") }), /^line 1\n/);
  await task(id, "POST /decisions", { body: { decision: "accepted", hunks: [hunk] } });
  await task(id, "POST /comments", { body: { text: "This", file: "a.txt", line: 3 } });
  for (const thread of await openThreads(repo, id)) {
    await task(id, "PATCH /comments/ID", { ID: thread.id, body: { resolved: true } });
  }
  await task(id, "PUT /drafts", { body: { key: "task", text: "A whole thought" } });
  await task(id, "GET /drafts");
  const attached = await task(id, "POST /attachments", { query: "?name=a.txt", body: "bytes" });
  assert.equal(await task(id, "GET /attachments/ID", { ID: attached.id }), '"bytes"');
  await task(id, "DELETE /attachments/ID", { ID: attached.id });
  for (const action of ["approve", "merge"]) await task(id, "POST /actions", { body: { action } });
  assert.ok((await task(id, "GET /wait")).mergedCommit);
  await task(id, "POST /successors", { body: { revert: true } });

  const added = await project("POST /tasks", { body: { title: "New", permissions: "ask", blockedBy: [] } });
  await task(added.id, "GET /diff", { refusal: "no_diff" });
  await task(added.id, "POST /actions", { body: { action: "start" }, refusal: "no_agent" });
  const blocker = TASK.inProgress;
  await task(blocker, "POST /actions", { body: { action: "delete" }, refusal: "blocks_others" });
  repo.at((await task(blocker, "GET")).worktree).write({ "package.json": "{}\n", "b.js": "debugger;\n" });
  const [{ id: FINDING }] = (await task(blocker, "GET /audit")).findings;
  await task(blocker, "PUT /waivers/FINDING", { FINDING, body: { reason: "It is meant" } });
  await task(blocker, "DELETE /waivers/FINDING", { FINDING });
}

async function workflows({ project, task }) {
  const id = TASK.inWorkflow;
  for (const name of ["workflows", "runs", "ledger"]) await project(`GET /${name}`);
  for (const name of ["workflows", "runs", "findings"]) await task(id, `GET /${name}`);
  const { steps } = await project("GET /runs/ID", { ID: 1 });
  await project("GET /runs/ID/steps/KEY/log", {
    ID: 1,
    KEY: steps.find(({ name }) => name === "critic").key,
  });
  await project("GET /runs/ID/report", { ID: 1 });
  await project("POST /runs/ID/actions", { ID: 1, body: { action: "answer", choice: "abandon" } });
  await project("GET /runs/ID/wait", { ID: 1 });
  await task(id, "PUT /workflows/waiver", { body: { reason: "It is small" } });
  const body = { workflow: "code-production", agent: AGENT, hotfix: true };
  await project("GET /runs/ID/wait", { ID: (await task(TASK.completed, "POST /runs", { body })).id });
}

async function teams({ project }) {
  await project("POST /members", { body: { name: "tester", agent: AGENT } });
  await project("PATCH /members/NAME", { NAME: "tester", body: { role: "reviewer", maxTasks: 2 } });
  await project("POST /members/NAME/actions", { NAME: "tester", body: { action: "stop" } });
  await project("DELETE /members/NAME", { NAME: "tester" });
  await project("POST /team", { body: { kind: "solo", agent: AGENT } });
  await project("GET /members");
  await project("GET /members/NAME/log", { NAME: "lead" });
  await project("DELETE /questions/ID", { ID: (await project("GET /messages")).messages.at(-1).id });
  await project("POST /goals/ID/actions", { ID: 1, body: { action: "start" } });
  await project("GET /goals/ID/wait", { ID: 1 });
  await project("GET /goals/ID", { ID: 1 });
  await project("POST /goals", { body: { text: "Multiply", planOnly: true } });
  await project("GET /goals");
  await project("POST /messages", { body: { to: "dev-2", text: "Thank you" } });
  await project("DELETE /rules/ID", { ID: (await project("GET /rules")).rules[0].id });
  await project("POST /mcp-tokens", { body: { member: "dev-1" } });
}

async function settings({ world, repo, project }) {
  const { config, version } = await project("GET /settings");
  const body = { config: { ...config, checks: { lint: "true" } }, version };
  await project("PUT /settings", { body });
  await project("PUT /settings", { body, refusal: "stale_settings" });
  repo.write({ "muster.toml": 'checks.test = "false"\n' });
  await project("POST /trust", { body: { commands: (await project("GET /settings")).untrusted } });
  await project("DELETE /disk/checks");
  await project("DELETE /disk/trash");

  // The checks are writing objects by now, and a local clone fails on a temporary file that goes.
  world.git("clone", "--quiet", "--no-local", "--bare", repo.path, "origin.git");
  repo.git("remote", "add", "origin", `${world.path}/origin.git`);
  repo.git("push", "--quiet", "--set-upstream", "origin", "main");
  for (const route of ["GET /remote", "POST /remote/sync", "POST /remote/push"]) await project(route);
}

async function engine({ world, call, project }) {
  await call("POST /api/agents", { body: { name: "mine", command: ["env", "true"] } });
  await call("DELETE /api/agents/NAME", { NAME: "mine" });
  await call("GET /api/agents/NAME/models", { NAME: AGENT });
  await call("POST /api/agents/NAME/install", { NAME: AGENT, refusal: "invalid_input" });
  const { path } = world.repository(undefined, { name: "other" });
  const { id: P } = await call("POST /api/projects", { body: { path } });
  await project("POST /relocate", { P, body: { path } });
  await project("DELETE", { P });
  await call("POST /api/demo");
  await call("POST /api/shutdown");
}
