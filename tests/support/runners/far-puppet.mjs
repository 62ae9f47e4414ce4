// A puppet on a runner. The test steers it through a socket in the bed's shared folder, which no fault of the link
// touches, and reaches its files only by having it run commands.

import assert from "node:assert/strict";
import { chmodSync, copyFileSync, linkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { addPuppet, settled } from "../puppet.mjs";

const PATIENCE_MS = 60_000;
let puppets = 0;

/** Adds an agent that the far side can run. It says that it speaks MCP over HTTP, and that it can resume. */
export async function addFarPuppet(t, world, bed) {
  const name = `far${++puppets}`;
  const puppet = await addPuppet(t, world, { name, resumes: true, isAdded: true });
  const [program, address] = ["mjs", "sock"].map((ending) => join(bed.shared.path, `${name}.${ending}`));
  copyFileSync(new URL("far-process.mjs", import.meta.url), program);
  linkSync(join(world.path, `${name}.sock`), address);
  chmodSync(address, 0o777);
  await world.muster(
    "agent",
    "add",
    name,
    "--readable",
    bed.shared.path,
    "--",
    process.execPath,
    program,
    address,
  );
  return {
    name,
    runs: puppet.runs,
    nextTurn: async () => new FarTurn(await inTime(`a turn for ${name}`, puppet.nextTurn())),
  };
}

/** What `promise` gives, unless that takes a minute. */
export function inTime(what, promise) {
  const late = pause(PATIENCE_MS, null, { ref: false }).then(() =>
    assert.fail(`Timed out waiting for ${what}`),
  );
  return Promise.race([promise, late]);
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

class FarTurn {
  constructor(turn) {
    const { id, seat, env, prompt, blocks, run } = turn;
    Object.assign(this, { id, seat, env, prompt, blocks, run });
    this.cwd = run.process.cwd;
    this.say = (text) => turn.say(text);
    this.end = () => turn.end();
  }

  /** The board's MCP server, as the session was given it. */
  get server() {
    return this.run.mcpServers.find(({ name }) => name === "muster");
  }

  /** Runs a shell command in the agent's folder, which must succeed, and gives what it printed. */
  async sh(command) {
    const { status, output } = await this.#ask("puppet/shell", { command }, command);
    assert.equal(status, 0, `${command}\n${output}`);
    return output;
  }

  read(path) {
    return this.sh(`cat ${quoted(path)}`);
  }

  async write(files) {
    for (const [path, text] of Object.entries(files))
      await this.sh(`printf %s ${quoted(text)} > ${quoted(path)}`);
  }

  /** Calls one of the board's tools about its task, which must succeed. */
  async call(name, input) {
    const params = { server: this.server, name, input: { taskId: this.id, ...input } };
    const { result, error } = await this.#ask("puppet/call", params, name);
    assert.equal(error, undefined);
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
    return JSON.parse(result.content[0].text);
  }

  /** Files go both ways around every call. */
  sync() {
    return this.call("task_get");
  }

  /** Writes `files`, completes the task, ends the turn, and gives the task once the engine has seen that. */
  async finish(repo, files = {}) {
    await this.write(files);
    await this.call("task_add_comment", { text: "Done. Checked by reading it." });
    await this.call("task_complete");
    this.end();
    return settled(repo, this.id);
  }

  #ask(method, params, what) {
    const ended = this.run.ended.then(() => assert.fail(`The agent's process ended during: ${what}`));
    return inTime(what, Promise.race([this.run.request(method, params), ended]));
  }
}
