// A folder in a test's world, and what a user does in one: edit files, run git, run muster.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { text } from "node:stream/consumers";

const COMMAND_TIMEOUT_MS = 180_000;

export class Folder {
  constructor(path, bin, env) {
    this.path = path;
    this.bin = bin;
    this.env = env;
  }

  /** Another folder of the same world, such as a task's worktree. */
  at(path) {
    return new Folder(resolve(this.path, path), this.bin, this.env);
  }

  /** The same folder, with more in the environment of what runs there. */
  withEnv(env) {
    return new Folder(this.path, this.bin, { ...this.env, ...env });
  }

  /** Writes `{path: text or bytes}`; null removes the path. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = resolve(this.path, name);
      if (content === null) {
        rmSync(path, { recursive: true });
      } else {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }
    }
  }

  bytes(name) {
    return readFileSync(resolve(this.path, name));
  }

  read(name) {
    return this.bytes(name).toString();
  }

  exists(name = ".") {
    return existsSync(resolve(this.path, name));
  }

  /** Git's exact output. */
  gitBytes(...args) {
    return execFileSync("git", args, { cwd: this.path, env: this.env, stdio: "pipe", maxBuffer: Infinity });
  }

  /** Git's output as text, without the last line end. */
  git(...args) {
    const output = this.gitBytes(...args).toString();
    return output.replace(/\n$/, "");
  }

  /** Writes `files`, commits everything, and returns the commit's id. */
  commit(message, files = {}) {
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Runs muster as typed, and gives `{status, stdout, stderr}` whatever the outcome. */
  run(...args) {
    return this.runAnswering([], ...args);
  }

  /** Like `run`, with `lines` as its input. */
  async runAnswering(lines, ...args) {
    const child = spawn(this.bin, args.map(String), {
      cwd: this.path,
      env: this.env,
      stdio: [lines.length > 0 ? "pipe" : "ignore", "pipe", "pipe"],
      timeout: COMMAND_TIMEOUT_MS,
    });
    child.stdin?.end(lines.map((line) => `${line}\n`).join(""));
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { status, stdout, stderr };
  }

  /** Runs a command that must succeed, and gives what it printed under `--json`. */
  muster(...args) {
    return this.#json(0, args);
  }

  /** Runs a command that must be refused, and gives its `{code, message, hint}`. */
  async refusal(...args) {
    const { error } = await this.#json(1, args);
    assert.ok(error.code && error.message && error.hint, `a refusal lacks a part: ${JSON.stringify(error)}`);
    return error;
  }

  /** Adds a task and starts it with no agent. Gives its `id` and its `worktree` as a folder. */
  async manualTask(title = "A task") {
    const { id } = await this.muster("task", "add", title);
    const { worktree } = await this.muster("task", "start", id, "--manual");
    return { id, worktree: this.at(worktree) };
  }

  /** The hunks of a task's diff, each with its file's `path`. */
  async hunks(id, ...flags) {
    const { files } = await this.muster("diff", id, ...flags);
    return files.flatMap(({ path, hunks }) => hunks.map((hunk) => ({ path, ...hunk })));
  }

  async #json(expected, args) {
    const { status, stdout, stderr } = await this.run("--json", ...args);
    assert.equal(status, expected, `muster ${args.join(" ")} exited with ${status}\n${stdout}${stderr}`);
    return JSON.parse(stdout);
  }
}
