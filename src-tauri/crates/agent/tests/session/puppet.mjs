// An ACP agent that does as a test says. Its argument maps each method to the steps that answer it,
// and a prompt's text is a list of steps too. All that it hears goes to heard.jsonl.

import { spawnSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const answers = {
  initialize: [{ result: { protocolVersion: 1 } }],
  "session/new": [{ result: { sessionId: "new" } }],
  "session/set_config_option": [{ result: { configOptions: [] } }],
  "session/set_mode": [{ result: {} }],
  ...JSON.parse(process.argv[2]),
};
const heard = new EventEmitter();
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
let requests = 0;

async function request(method, params) {
  const id = requests++;
  send({ id, method, params: { sessionId: "new", ...params } });
  await once(heard, `reply ${id}`);
}

const steps = {
  result: (result, id) => send({ id, result }),
  error: (error, id) => send({ id, error }),
  update: (update) => send({ method: "session/update", params: { sessionId: "new", update } }),
  send,
  request: (method) => request(method),
  ask: (params) => request("session/request_permission", params),
  print: (text) => process.stdout.write(Buffer.from(text, "latin1")),
  complain: (text) => new Promise((written) => process.stderr.write(text, written)),
  shell: (command) => spawnSync("sh", ["-c", command], { stdio: ["ignore", "inherit", "ignore"] }),
  until: (method) => once(heard, method),
  linger: () => setInterval(() => {}, 1000),
  exit: (code) => process.exit(code),
};

async function answer({ id, method, params }) {
  const isPrompt = method === "session/prompt";
  const script = isPrompt
    ? [...JSON.parse(params.prompt[0].text), { result: { stopReason: "end_turn" } }]
    : answers[method];
  for (const step of script) {
    const [[name, argument]] = Object.entries(step);
    await steps[name](argument, id);
    if (name === "result" || name === "error") return;
  }
}

writeFileSync("puppet.pid", String(process.pid));
for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync("heard.jsonl", `${line}\n`);
  const message = JSON.parse(line);
  heard.emit(message.method ?? `reply ${message.id}`);
  if (message.method && "id" in message) answer(message);
}
