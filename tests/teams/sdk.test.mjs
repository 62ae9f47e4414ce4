// The board's tools, as the official MCP client sees them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { assertHas } from "../support/tasks.mjs";
import { teamWorld } from "../support/team.mjs";

const { world, newTeam } = teamWorld();

const overHttp = ({ url, token }) =>
  new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });

const TRANSPORTS = {
  stdio: ({ repo }, member) =>
    new StdioClientTransport({
      command: repo.bin,
      args: ["mcp", ...(member ? ["--member", member] : [])],
      cwd: repo.path,
      env: repo.env,
    }),
  HTTP: async (team, member) => overHttp(await team.api("POST", "/mcp-tokens", { member })),
};

/** `call` holds each input to the tool's own schema, and notes the tool's name in `called`. */
async function connect(t, transport, called = new Set()) {
  const client = new Client({ name: "test", version: "1" });
  client.onerror = assert.ifError;
  await client.connect(await transport);
  t.after(() => {
    client.onerror = undefined;
    return client.close();
  });
  const { tools } = await client.listTools();
  async function call(name, input = {}) {
    const { inputSchema } = tools.find((tool) => tool.name === name);
    assert.equal(new AjvJsonSchemaValidator().getValidator(inputSchema)(input).errorMessage, undefined);
    const { content, isError } = await client.callTool({ name, arguments: input });
    assert.ok(!isError, `${name}: ${content[0].text}`);
    called.add(name);
    return JSON.parse(content[0].text);
  }
  return { client, tools, call };
}

for (const [kind, transport] of Object.entries(TRANSPORTS)) {
  test(`over ${kind}, every tool of the board can be called, from a new task to its approval`, async (t) => {
    const team = await newTeam(t, { lead: {}, ann: {}, critic: {} }, { toml: '[checks]\nunit = "true"\n' });
    const called = new Set();
    const [lead, ann] = await Promise.all(
      ["lead", "ann"].map((it) => connect(t, transport(team, it), called)),
    );
    const [one, two] = [{ taskId: 1 }, { taskId: "#2" }];

    const { id: messageId } = await team.send({ text: "Add retries." });
    await lead.call("task_create", { subject: "Retry" });
    await lead.call("task_create_from_message", { subject: "Document it", messageId });
    assert.match((await lead.call("task_get", two)).description, /> Add retries\./);
    assertHas(await lead.call("task_set_owner", { ...one, owner: "ann" }), { owner: "ann" });
    const link = { ...two, targetId: 1, relationship: "blocked-by" };
    assertHas(await lead.call("task_link", link), { blockedBy: [1] });
    assertHas((await lead.call("task_list", { blockedBy: 1 }))[0], { id: 2 });
    assertHas(await lead.call("task_unlink", link), { blockedBy: [] });
    assertHas(await lead.call("task_set_status", { ...two, status: "deleted" }), { status: "deleted" });
    assertHas(await lead.call("task_restore", two), { status: "pending" });
    assertHas(await lead.call("kanban_clear", two), { reviewState: "none" });
    assert.deepEqual(await lead.call("kanban_add_reviewer", { reviewer: "critic" }), ["critic"]);
    assert.deepEqual(await lead.call("kanban_remove_reviewer", { reviewer: "critic" }), []);
    assert.deepEqual(await lead.call("kanban_list_reviewers"), []);
    assert.equal((await lead.call("lead_briefing")).tasks.length, 2);

    assertHas((await ann.call("task_briefing")).toDo[0], { id: 1 });
    assertHas(await ann.call("member_briefing"), { name: "ann", role: "developer" });
    team.repo.at((await ann.call("task_start", one)).worktree).write({ "b.txt": "b\n" });
    const { commentId } = await ann.call("task_add_comment", { ...one, text: "Done." });
    assertHas((await ann.call("task_get_comment", { ...one, commentId })).comment, { text: "Done." });
    assertHas(await ann.call("task_attach_file", { ...one, filePath: "b.txt" }), { size: 2 });
    assertHas(await ann.call("task_attach_comment_file", { ...one, commentId, filePath: "b.txt" }), {
      size: 2,
    });
    assertHas(await ann.call("task_set_clarification", { ...one, value: "clear" }), {
      needsClarification: null,
    });
    assertHas((await ann.call("message_send", { to: "user", text: "Nearly." })).message, { from: "ann" });
    const tour = { ...one, chapters: [{ title: "Retry", reason: "It was asked for.", files: ["b.txt"] }] };
    assert.deepEqual(await ann.call("task_tour", tour), { chapters: 1, notMentioned: [] });
    assert.equal(
      (await ann.call("task_evidence", { taskId: tour.taskId })).unavailable.code,
      "no_test_command",
    );
    assertHas(await ann.call("task_complete", one), { status: "completed" });
    assertHas(await ann.call("review_request", { ...one, reviewer: "user" }), { reviewState: "review" });

    assertHas(await lead.call("review_start", one), { ok: true });
    assertHas(await lead.call("kanban_set_column", { ...one, column: "review" }), { id: 1 });
    assertHas((await lead.call("kanban_get")).tasks[1], { column: "review" });
    const hunkIds = (await lead.call("task_diff", one)).files[0].hunks.map(({ id }) => id);
    assertHas(await lead.call("review_decide", { ...one, hunkIds, decision: "accepted" }), { accepted: 1 });
    await lead.call("task_run_checks", one);
    assertHas((await team.atRest(1)).checks, { state: "passed" });
    assertHas(await lead.call("review_approve", one), { id: 1 });
    assertHas(await team.task(1), { approvedBy: ["lead"] });

    await team.repo.muster("task", "start", 2, "--manual");
    await team.repo.muster("task", "complete", 2);
    await lead.call("review_request", { ...two, reviewer: "user" });
    await lead.call("task_diff", two);
    const changes = { ...two, comment: "It is empty." };
    assertHas(await lead.call("review_request_changes", changes), { reviewState: "needsFix" });

    await lead.call("task_set_owner", { ...two, owner: "ann" });
    team.repo.at((await team.task(2)).worktree).write({ "b.txt": "the task's\n" });
    team.repo.commit("Meanwhile", { "b.txt": "main's\n" });
    await team.repo.muster("task", "update", 2);
    assertHas((await lead.call("conflict_list", two)).conflicts[0], { path: "b.txt", kind: "addAdd" });
    assert.deepEqual(await ann.call("conflict_resolve", { ...two, path: "b.txt", take: "mine" }), {
      conflicts: [],
    });

    await lead.call("task_create", { subject: "Long", description: "word ".repeat(10_000) });
    const { content } = await lead.client.callTool({ name: "task_get", arguments: { taskId: 3 } });
    await lead.call("result_page", JSON.parse(content[1].text.match(/\{.*\}/)[0]));

    assert.deepEqual(
      lead.tools.map(({ name }) => name).filter((name) => !called.has(name) && !name.startsWith("workflow_")),
      [],
    );
  });

  test(`over ${kind}, a refusal is a tool error, and the connection goes on`, async (t) => {
    const { client, tools, call } = await connect(t, transport(await newTeam(t, {})));
    assert.equal(client.getServerVersion().name, "muster");
    assert.deepEqual(
      tools.filter(({ description }) => !description),
      [],
    );
    for (const input of [{ taskId: 99 }, { taskId: [] }, undefined]) {
      assertHas(await client.callTool({ name: "task_get", arguments: input }), { isError: true });
    }
    await assert.rejects(client.callTool({ name: "task_levitate" }), /task_levitate/);
    await client.ping();
    assertHas(await call("task_create", { subject: "Naïve 🚀" }), { id: 1, subject: "Naïve 🚀" });
  });
}

test("a token of an engine that has stopped is refused", async (t) => {
  const { token } = await (await newTeam(t, {})).api("POST", "/mcp-tokens", {});
  await world.muster("stop");
  const { url } = await world.connection();
  const client = new Client({ name: "test", version: "1" });
  await assert.rejects(client.connect(overHttp({ url: `${url}/mcp`, token })), { code: 401 });
});
