// No answer of the board is too long for an agent, and nothing is lost by that.

import assert from "node:assert/strict";
import { test } from "node:test";
import { musterMcp } from "../support/mcp-client.mjs";
import { completedTask, sharedWorld } from "../support/tasks.mjs";

const { newProject } = sharedWorld();

/** Each of these characters is several bytes once it has been escaped twice. */
const LONG = '"\\é🚀\n.'.repeat(10_000);

/** The reply to a call, which must be short enough with its envelope. */
async function reply(board, name, input) {
  const params = { name, arguments: input };
  const reply = await board.exchange({ jsonrpc: "2.0", id: 1_000_000, method: "tools/call", params });
  const bytes = Buffer.byteLength(JSON.stringify(reply));
  assert.ok(bytes < 30_000, `${name.slice(0, 30)} sent ${bytes} bytes`);
  return reply;
}

/** A tool's result, put together from its pages as docs/mcp.md says. */
async function whole(board, name, input) {
  const { content, isError } = (await reply(board, name, input)).result;
  assert.ok(!isError, content[0].text);
  const holder = { "": JSON.parse(content[0].text) };
  assert.ok(content[1], `${name} needed no pages`);
  let { resultId, page } = JSON.parse(content[1].text.match(/\{"resultId".*\}/)[0]);
  while (page) {
    const { result } = await reply(board, "result_page", { resultId, page });
    const { pieces, nextPage } = JSON.parse(result.content[0].text);
    for (const { at, add } of pieces) {
      const path = at.split("/");
      const last = path.pop();
      const parent = path.reduce((value, key) => value[key], holder);
      parent[last] = add.concat ? parent[last].concat(add) : { ...parent[last], ...add };
    }
    page = nextPage;
  }
  return holder[""];
}

test("long texts and lists come in pages that add up to the result, and a change is made once", async (t) => {
  const repo = await newProject();
  const board = await musterMcp(t, repo);
  await board.call("task_create", { subject: "One", description: LONG });
  assert.equal((await whole(board, "task_add_comment", { taskId: 1, text: LONG })).comment.text, LONG);
  assert.equal((await whole(board, "message_send", { to: "user", text: LONG })).message.text, LONG);
  await board.call("task_add_comment", { taskId: 1, text: "Short" });

  const task = await whole(board, "task_get", { taskId: 1 });
  assert.deepEqual([task.description, ...task.comments.map(({ text }) => text)], [LONG, LONG, "Short"]);
  assert.equal((await whole(board, "lead_briefing", {})).messages.at(-1).text, LONG);

  for (let number = 2; number <= 20; number++) await board.call("task_create", { subject: '"'.repeat(500) });
  const ids = (await whole(board, "task_list", {})).map(({ id }) => id);
  assert.deepEqual([ids.length, new Set(ids).size], [20, 20]);
});

test("a hunk that is too long by itself comes in pages, and the diff goes on after it", async (t) => {
  const repo = await newProject();
  const added = '"a"\n'.repeat(3_500);
  await completedTask(repo, { "a.txt": added, "b.txt": "b\n" });
  const board = await musterMcp(t, repo);
  const { files, nextOffset } = await whole(board, "task_diff", { taskId: 1 });
  assert.equal(files[0].hunks[0].added, added);
  assert.equal((await board.call("task_diff", { taskId: 1, offset: nextOffset })).files[0].path, "b.txt");
});

test("a refusal that quotes a long argument is short, and a wrong page says what to ask for", async (t) => {
  const board = await musterMcp(t, await newProject());
  assert.ok((await reply(board, LONG, {})).error);
  const refused = await reply(board, "task_list", { status: LONG });
  assert.match(refused.result.content[0].text, /…\. See its schema/);

  await board.call("task_create", { subject: "One", description: LONG });
  const [resultId] = (await reply(board, "task_get", { taskId: 1 })).result.content[1].text.match(
    /[\da-f-]{36}/,
  );
  for (const page of [0, 1, 99]) {
    assert.match(await board.refusal("result_page", { resultId, page }), /from 2 to \d/);
  }
  assert.match(await board.refusal("result_page", { resultId: "other", page: 2 }), /no such result/);
});
