// The process that a runner starts for a puppet. It joins its streams to the test's socket, and runs shell commands and
// calls the board when the test asks. It imports no file, since the far side has none of the tests'.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const send = (stream, message) => stream.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const socket = connect(process.argv[2]);
socket.write(`${JSON.stringify({ cwd: process.cwd(), env: process.env, pid: process.pid })}\n`);
process.stdin.pipe(socket);
socket.on("close", () => process.exit(3));

async function shell({ command }) {
  const child = spawn("sh", ["-c", `exec 2>&1; ${command}`], { stdio: ["ignore", "pipe", "ignore"] });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  return { status, output };
}

/** Starts an MCP server, and gives a function that sends it a request. */
async function connectTo({ command, args, env }) {
  const added = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const server = spawn(command, args, {
    env: { ...process.env, ...added },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const replies = new EventEmitter();
  createInterface({ input: server.stdout }).on("line", (line) => {
    const reply = JSON.parse(line);
    replies.emit(`reply ${reply.id}`, reply);
  });
  const ended = once(server, "close").then(([code]) => [{ error: `The board's server exited with ${code}` }]);
  let sent = 0;
  async function request(method, params) {
    const id = ++sent;
    send(server.stdin, { id, method, params });
    return (await Promise.race([once(replies, `reply ${id}`), ended]))[0];
  }
  const clientInfo = { name: "test", version: "1" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send(server.stdin, { method: "notifications/initialized" });
  return request;
}

// Like a real agent, it keeps one server for as long as the session names the same one.
const boards = new Map();
async function call({ server, name, input }) {
  const key = JSON.stringify(server);
  if (!boards.has(key)) boards.set(key, connectTo(server));
  return (await boards.get(key))("tools/call", { name, arguments: input });
}

const ERRANDS = { "puppet/shell": shell, "puppet/call": call };
for await (const line of createInterface({ input: socket })) {
  const { id, method, params } = JSON.parse(line);
  if (ERRANDS[method]) ERRANDS[method](params).then((result) => send(socket, { id, result }));
  else process.stdout.write(`${line}\n`);
}
