// An MCP client, over a program's standard streams or over HTTP.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };

class McpClient {
  #sent = 0;

  /** `exchange` sends a request and gives its reply. */
  constructor(exchange) {
    this.exchange = exchange;
  }

  async request(method, params) {
    const { result, error } = await this.exchange({ jsonrpc: "2.0", id: ++this.#sent, method, params });
    assert.equal(error, undefined);
    return result;
  }

  async toolNames() {
    return (await this.request("tools/list")).tools.map(({ name }) => name).sort();
  }

  /** Calls a tool that must succeed, and gives the JSON in its one text block. */
  async call(name, input) {
    return JSON.parse(await this.#text(name, input, false));
  }

  /** Calls a tool that must refuse, and gives what it said. */
  refusal(name, input) {
    return this.#text(name, input, true);
  }

  async #text(name, input, refuses) {
    const { content, isError = false } = await this.request("tools/call", { name, arguments: input });
    assert.equal(isError, refuses, `${name}: ${content[0].text}`);
    assert.equal(content.length, 1);
    return content[0].text;
  }
}

/** Runs the server `{command, args, cwd, env}` until the test `t` ends. */
export async function stdioClient(t, { command, args, cwd, env }) {
  const server = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => server.stdin.end());
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  const client = new McpClient(async (message) => {
    send(message);
    return JSON.parse((await replies.next()).value);
  });
  await client.request("initialize", HELLO);
  send({ jsonrpc: "2.0", method: "notifications/initialized" });
  return client;
}

/** `muster mcp` in a project's folder. */
export function musterMcp(t, folder, ...flags) {
  return stdioClient(t, { command: folder.bin, args: ["mcp", ...flags], cwd: folder.path, env: folder.env });
}

export async function httpClient(url, headers) {
  const client = new McpClient(async (message) => {
    const response = await fetch(url, {
      method: "POST",
      headers: {
        ...headers,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify(message),
    });
    return response.json();
  });
  await client.request("initialize", HELLO);
  return client;
}
