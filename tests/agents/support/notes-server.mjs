// An MCP server of the user's own, on standard streams, with one tool.

import { createInterface } from "node:readline";

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      {
        name: "look_up",
        description: "Finds a note",
        inputSchema: { type: "object", properties: { topic: { type: "string" } } },
      },
    ],
  }),
  "tools/call": (call) => ({ content: [{ type: "text", text: `A note on ${call.arguments.topic}` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = results[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: "No such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
