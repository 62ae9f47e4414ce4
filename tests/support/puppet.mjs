// An ACP agent whose every move is made by the test. The engine starts a real process for it.

import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Folder } from "./folder.mjs";
import { httpClient, stdioClient } from "./mcp-client.mjs";
import { until } from "./until.mjs";

const PROGRAM = fileURLToPath(new URL("puppet-process.mjs", import.meta.url));
const SESSION = "session-1";
let puppets = 0;

/**
 * Adds an agent to the world. `http` is whether it says that it can reach MCP servers over HTTP, `resumes` whether
 * it can continue a conversation, and `flags` go to `agent add`. With `isAdded`, the data folder already has it by `name`.
 */
export async function addPuppet(t, world, options = {}) {
  const { name = `puppet${++puppets}`, http = true, resumes = false, flags = [], isAdded = false } = options;
  const prompts = new EventEmitter();
  const turns = on(prompts, "turn");
  const runs = [];
  const server = createServer((socket) => {
    t.after(() => socket.destroy());
    runs.push(new Run(t, world, socket));
    runs.at(-1).serve({ http, resumes }, (turn) => prompts.emit("turn", turn));
  });
  const address = join(world.path, `${name}.sock`);
  await once(server.listen(address), "listening");
  t.after(() => void server.close());
  // Node skips that hook if an earlier one fails.
  world.onDispose(() => void server.close());
  if (!isAdded) await world.muster("agent", "add", name, ...flags, "--", process.execPath, PROGRAM, address);

  const nextTurn = async () => (await turns.next()).value[0];
  return {
    name,
    nextTurn,
    /** Every process that the engine has started for it. */
    runs,
    /** Adds a task, starts it on this agent, and gives the first turn. */
    async begin(repo, title = "A task", ...flags) {
      const { id } = await repo.muster("task", "add", title);
      await repo.muster("task", "start", id, "--agent", name, ...flags);
      return nextTurn();
    },
  };
}

/** One process of the agent. */
class Run extends EventEmitter {
  #requests = 0;

  constructor(t, world, socket) {
    super();
    Object.assign(this, { t, world, socket });
    this.ended = new Promise((done) => socket.on("close", done));
  }

  serve({ http, resumes }, onTurn) {
    // A killed process resets the connection; `ended` is how a test hears of it.
    const lines = createInterface({ input: this.socket }).on("error", () => {});
    lines.on("line", (line) => {
      const message = JSON.parse(line);
      const { id, method, params } = message;
      if (!message.jsonrpc) {
        this.process = message;
      } else if (method === "initialize") {
        const sessionCapabilities = resumes ? { resume: {} } : {};
        const agentCapabilities = {
          mcpCapabilities: { http },
          promptCapabilities: { image: true },
          sessionCapabilities,
        };
        this.send({ id, result: { protocolVersion: 1, agentCapabilities } });
      } else if (method === "session/new" || method === "session/resume") {
        this.resumed = method === "session/resume";
        this.mcpServers = params.mcpServers;
        this.send({ id, result: { sessionId: SESSION } });
      } else if (method === "session/prompt") {
        this.turn = new Turn(this, id, params.prompt);
        onTurn(this.turn);
      } else if (method === "session/cancel") {
        this.turn.end("cancelled");
      } else if (method) {
        this.send({ id, error: { code: -32601, message: "Method not found" } });
      } else {
        this.emit(`reply ${id}`, message.result);
      }
    });
  }

  send(message) {
    this.socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  async request(method, params) {
    const id = ++this.#requests;
    this.send({ id, method, params: { sessionId: SESSION, ...params } });
    return (await once(this, `reply ${id}`))[0];
  }
}

class Turn {
  constructor(run, request, prompt) {
    const { cwd, env } = run.process;
    Object.assign(this, { run, request, env });
    this.prompt = prompt.map(({ text }) => text).join("");
    this.blocks = prompt;
    this.id = Number(env.MUSTER_TASK);
    this.seat = env.MUSTER_SEAT;
    /** Its folder. What runs there has the agent's environment. */
    this.worktree = new Folder(cwd, run.world.bin, env);
  }

  update(update) {
    this.run.send({ method: "session/update", params: { sessionId: SESSION, update } });
  }

  say(text) {
    this.update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  }

  /** Asks to run a command, and gives the kind of option that was chosen. */
  ask(command) {
    return this.askFor({ title: command, kind: "execute", rawInput: { command } });
  }

  /** Asks to use some other tool, which by default waits for the person in the sandbox too. */
  askToUse(title) {
    return this.askFor({ title, kind: "other" });
  }

  async askFor(toolCall) {
    const kinds = ["allow_always", "allow_once", "reject_always", "reject_once"];
    const { outcome } = await this.run.request("session/request_permission", {
      toolCall: { toolCallId: toolCall.title, ...toolCall },
      options: kinds.map((kind) => ({ optionId: kind, name: kind, kind })),
    });
    return outcome.optionId ?? outcome.outcome;
  }

  /** Runs a shell command in the agent's own process, and gives `{status, output}`. */
  shell(command) {
    return this.run.request("puppet/shell", { command });
  }

  /** Reports what the conversation has cost so far, if anything. */
  spend(dollars) {
    const cost = dollars === undefined ? undefined : { amount: dollars, currency: "USD" };
    this.update({ sessionUpdate: "usage_update", used: 1000, size: 8000, cost });
  }

  fail(message) {
    this.run.send({ id: this.request, error: { code: -32603, message } });
  }

  /** Connects to the MCP server that the session was given. */
  board() {
    const { url, headers, command, args, env } = this.run.mcpServers.find(({ name }) => name === "muster");
    const named = (pairs) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
    if (url) return httpClient(url, named(headers));
    return stdioClient(this.run.t, { command, args, cwd: this.worktree.path, env: named(env) });
  }

  /** Calls one of the board's tools, which must succeed. */
  async call(tool, input) {
    return (await this.board()).call(tool, input);
  }

  async refusal(tool, input) {
    return (await this.board()).refusal(tool, input);
  }

  end(stopReason = "end_turn") {
    this.run.send({ id: this.request, result: { stopReason } });
  }

  /** Writes `files`, reports, and completes the task. The turn goes on. */
  async handIn(files = {}) {
    this.worktree.write(files);
    const board = await this.board();
    await board.call("task_add_comment", { taskId: this.id, text: "Done. Checked by reading it." });
    await board.call("task_complete", { taskId: this.id });
  }

  /** Hands in, ends the turn, and gives the task once the engine has seen that. */
  async finish(repo, files) {
    await this.handIn(files);
    this.end();
    return settled(repo, this.id);
  }
}

/** The task, once its agent has nothing left to do or asks for permission. */
export async function settled(repo, id) {
  return until(`#${id} to settle`, async () => {
    const task = await repo.muster("task", "show", id);
    return (task.attention === "permission" || !["queued", "running"].includes(task.run.state)) && task;
  });
}
