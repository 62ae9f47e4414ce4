// A scratch machine for one test: its own home, data folder, git settings and engine.

import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Folder } from "./folder.mjs";
import { until } from "./until.mjs";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));
export const musterBin = resolve(process.env.MUSTER_BIN ?? join(projectRoot, "target/debug/muster"));

const GIT_CONFIG = `[user]
  name = Test User
  email = test@example.com
[init]
  defaultBranch = main
[protocol "file"]
  allow = always
[gc]
  auto = 0
[maintenance]
  auto = false
`;

const HAS_SANDBOX =
  spawnSync("bwrap", ["--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true"]).status === 0;

/** A world that is removed, engine and all, when the test `t` ends. */
export function createWorld(t, options) {
  const world = new World(options);
  t.after(() => world.dispose());
  return world;
}

/** As a folder, a world is its own root, which is no repository. */
export class World extends Folder {
  #disposers = [];

  /** `env` adds to an environment that inherits nothing but PATH. `spares` and `evidence` leave those on. */
  constructor({ env = {}, spares = false, evidence = false } = {}) {
    const root = realpathSync(mkdtempSync(join(tmpdir(), "muster-")));
    const home = join(root, "home");
    const musterHome = join(root, "data");
    super(root, musterBin, {
      PATH: `${process.env.PATH}:${dirname(process.execPath)}`,
      HOME: home,
      MUSTER_HOME: musterHome,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: dirname(root),
      LANG: "C.UTF-8",
      TZ: "UTC",
      // These would run a test's setup or tests once more, at a moment that the test doesn't choose.
      ...(!spares && { MUSTER_NO_SPARES: "1" }),
      ...(!evidence && { MUSTER_NO_EVIDENCE: "1" }),
      ...(process.env.MUSTER_UI_DIR && { MUSTER_UI_DIR: resolve(process.env.MUSTER_UI_DIR) }),
      ...env,
    });
    this.home = home;
    this.musterHome = musterHome;
    mkdirSync(home);
    writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
    // As the person would on such a machine, so that the tests of everything else still run there.
    if (!HAS_SANDBOX) this.write({ "data/sandbox-optional": "" });
  }

  /** A repository on `main` with one commit of `files`. Muster doesn't know of it yet. */
  repository(files = { "README.md": "# Sample\n" }, { name = "repo", init = [] } = {}) {
    const repository = this.at(name);
    mkdirSync(repository.path, { recursive: true });
    repository.git("init", "--quiet", ...init);
    repository.commit("Initial commit", files);
    return repository;
  }

  /** A repository that has been added as a project; `.project` is what `project add` printed. */
  async project(files, options) {
    const repository = this.repository(files, options);
    repository.project = await repository.muster("project", "add");
    return repository;
  }

  /** The engine's `{url, token}`. Starts it if need be. */
  async connection() {
    await this.muster("project", "list");
    const { url } = await this.muster("status");
    return { url, token: readFileSync(join(this.musterHome, "token"), "utf8").trim() };
  }

  /** Calls the HTTP API as the person, and throws if it refuses: `api("GET", "/api/projects")`. */
  async api(method, path, body, connection) {
    const { url, token } = connection ?? (await this.connection());
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return JSON.parse(text);
  }

  /** Kills the engine as a power cut would. The next command starts another. */
  async crash() {
    process.kill((await this.muster("status")).pid, "SIGKILL");
    await until("the engine to die", async () => !(await this.muster("status")).running);
  }

  /** Starts a program that is ended with the world. */
  spawn(program, args, options) {
    const child = spawn(program, args, { cwd: this.path, env: this.env, ...options });
    const ended = new Promise((done) => child.on("exit", done).on("error", done));
    this.onDispose(() => {
      child.kill();
      return ended;
    });
    return child;
  }

  /** Runs `dispose` before the engine stops; the last registered goes first. */
  onDispose(dispose) {
    this.#disposers.unshift(dispose);
  }

  /** Set MUSTER_KEEP=1 to look at the files afterwards. */
  async dispose() {
    // One that fails must not leave the others open, or the test's process would never end.
    const failures = [];
    for (const dispose of this.#disposers.splice(0)) {
      try {
        await dispose();
      } catch (failure) {
        failures.push(failure);
      }
    }
    await this.muster("stop");
    if (process.env.MUSTER_KEEP) console.error(`Kept ${this.path}`);
    else rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
    if (failures.length > 0) throw failures[0];
  }
}
