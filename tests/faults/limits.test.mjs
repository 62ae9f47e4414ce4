// Each limit of docs/limits.md, at its edge and just past it.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, sharedWorld } from "../support/tasks.mjs";

const MIB = 1 << 20;
const TEXT = 200_000;

const { world, newProject } = sharedWorld();
let repo;
let connection;

before(async () => {
  repo = await newProject();
  await completedTask(repo, { "b.txt": "b\n" });
  await world.muster("agent", "add", "cat", "--", "cat");
  connection = await world.connection();
});

/** Gives the answer's JSON, refusal or not. A string or a buffer is sent as it is. */
async function send(route, body) {
  const [method, path] = route.split(" ");
  const response = await fetch(`${connection.url}/api/projects/1${path}`, {
    method,
    headers: { authorization: `Bearer ${connection.token}`, "content-type": "application/json" },
    body: body?.constructor === Object ? JSON.stringify(body) : body,
  });
  return response.json();
}

function assertRefusal({ error }, limit) {
  assert.ok(error?.hint, "it is refused, with a next step");
  assert.ok(error.message.length < 1_000, "the refusal doesn't repeat what was too long");
  assert.match(`${error.message} ${error.hint}`.replaceAll(",", ""), new RegExp(`\\b${limit}\\b`));
}

// Limits count characters, and this one is three bytes.
for (const [what, limit, route, body] of [
  ["a title", 500, "POST /tasks", (title) => ({ title })],
  ["an edited title", 500, "PATCH /tasks/1", (title) => ({ title })],
  ["a label", 50, "POST /tasks", (label) => ({ title: "T", labels: [label] })],
  ["a task's labels", 500, "PATCH /tasks/1", (all) => ({ labels: distinctLabels(all) })],
  ["a member's name", 32, "POST /members", (name) => ({ name, agent: "cat" })],
  ["a description", TEXT, "POST /tasks", (description) => ({ title: "T", description })],
  ["a comment", TEXT, "POST /tasks/1/comments", (text) => ({ text })],
  ["a draft", TEXT, "PUT /tasks/1/drafts", (text) => ({ key: "comment", text })],
  ["a member's rubric", TEXT, "POST /members", (rubric) => ({ name: "ann", agent: "cat", rubric })],
  ["a message", TEXT, "POST /messages", (text) => ({ to: "ann", text })],
  ["a verdict's message", TEXT, "POST /tasks/1/actions", (message) => ({ action: "approve", message })],
]) {
  test(`${what} may have ${limit} characters, and one more changes nothing`, async () => {
    const board = async () => [
      await send("GET /tasks/1/timeline"),
      (await send("GET /tasks")).tasks.length,
      (await send("GET /members")).members.length,
    ];
    const before = await board();
    assertRefusal(await send(route, body("文".repeat(limit + 1))), limit);
    assert.deepEqual(await board(), before);
    assert.equal((await send(route, body("文".repeat(limit)))).error, undefined);
  });
}

function distinctLabels(text) {
  return text.match(/.{1,50}/g).map((label, index) => index.toString(36) + label.slice(1));
}

test("an attachment of 25 MiB comes back whole, and a larger one is refused", async () => {
  const bytes = Buffer.alloc(25 * MIB + 1, "0123456789");
  world.write({ "large.bin": bytes, "most.bin": bytes.subarray(1) });
  assertRefusal(await send("POST /tasks/1/attachments?name=large.bin", bytes), "25 MiB");
  assertRefusal({ error: await repo.refusal("task", "attach", 1, `${world.path}/large.bin`) }, "25 MiB");
  await repo.muster("task", "attach", 1, `${world.path}/most.bin`);
  const { attachments } = await send("GET /tasks/1");
  assert.equal(attachments.length, 1);
  assert.ok(world.bytes(attachments[0].path).equals(bytes.subarray(1)));
});

test("a request may have 16 MiB, and a larger one is told so", async () => {
  const padded = (size) => '{"title": "Padded"}'.padEnd(size);
  assertHas(await send("POST /tasks", padded(16 * MIB)), { title: "Padded" });
  assertRefusal(await send("POST /tasks", padded(16 * MIB + 1)), "16 MiB");
});

test("JSON that is cut short or nested without end is refused, and the engine goes on", async () => {
  const { pid } = await world.muster("status");
  for (const body of ['{"title": "T', `{"title": "T", "labels": ${"[".repeat(100_000)}`, Buffer.of(0xff)]) {
    assertHas((await send("POST /tasks", body)).error, { code: "invalid_input" });
  }
  assertHas(await world.muster("status"), { pid });
});

test("an MCP request may have 4 MiB", async () => {
  const { url, token } = await send("POST /mcp-tokens", {});
  const list = (size) =>
    fetch(url.endsWith("/mcp") ? url : `${url}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'.padEnd(size),
    });
  assert.ok((await (await list(4 * MIB)).json()).result.tools.length > 0);
  const refused = await list(4 * MIB + 1);
  assert.equal(refused.status, 413);
  assert.match(await refused.text(), new RegExp(4 * MIB));
});

test("an agent's message may have 6 MiB, and a longer one costs only itself", async (t) => {
  const turn = await (await addPuppet(t, world)).begin(repo);
  for (const [text, size] of [
    ["Fits.", 6 * MIB],
    ["Overflows.", 6 * MIB + 1],
  ]) {
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
    const message = JSON.stringify({
      jsonrpc: "2.0",
      method: "session/update",
      params: { sessionId: "s", update },
    });
    turn.worktree.write({ message });
    // Spaces after the opening brace bring the line to its size.
    const line = `printf {; head -c ${size - message.length} /dev/zero | tr '\\0' ' '; tail -c +2 message; echo`;
    await turn.shell(`{ ${line}; } | node -e "process.stdin.pipe(process.stdout)" >&3`);
  }
  turn.say("Goes on.");
  assertHas(await turn.finish(repo), { column: "completed" });
  const { stdout } = await repo.run("task", "log", turn.id);
  assert.match(stdout, /Fits\..*Goes on\./s);
  assert.match(stdout, /over 6 MiB/);
  assert.doesNotMatch(stdout, /Overflows/);
});
