// What the test beds share. A bed is somewhere for a runner to run, and each has this shape:
//
//   addArguments   what follows `muster runner add NAME`
//   withoutGit     the same for a place that lacks git
//   shared         the one folder that both sides see, which holds the puppets' sockets
//   leftovers()    the names of the processes, containers or pods that are still there
//   drop()         ends every connection abruptly
//   cut(), mend()  makes the link silent, and brings it back
//
// Start a bed before the world's engine, since it adds to the world's environment. It ends with the world.

import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  closeSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { script } from "../gates.mjs";
import { needs } from "../prerequisites.mjs";

/** A file that only the far side has. */
export const FAR_MARK = "/run/far-side";

const execute = promisify(execFile);

/** Runs a program that must succeed, and gives what it printed. */
export async function output(program, args, { input, ...options } = {}) {
  const running = execute(program, args.map(String), options);
  running.child.stdin.on("error", () => {}).end(input);
  return (await running).stdout.trim();
}

/** Where a program is, if it is installed. */
export function locate(name) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  const { stdout } = spawnSync("sh", ["-c", 'command -v "$1"', "sh", name], { env, encoding: "utf8" });
  return stdout.trim() || undefined;
}

/** A test's options. Only Linux has namespaces, so other systems skip the test in CI too. */
export function needsRootWith(programs, remedy) {
  if (process.platform !== "linux") return { skip: "only Linux has namespaces" };
  const lacking = [...(process.getuid() === 0 ? [] : ["root"]), ...programs.filter((name) => !locate(name))];
  return needs(lacking.length === 0, lacking.join(" and "), remedy);
}

/** Runs `stop` when the world ends. The engine stops first, so that it doesn't look for what has gone. */
export function afterEngine(world, stop) {
  world.onDispose(async () => {
    try {
      await world.muster("stop");
    } finally {
      await stop();
    }
  });
}

/** A folder outside the world, which ends with it. */
export function scratchFolder(world, name) {
  const folder = world.at(realpathSync(mkdtempSync(join(tmpdir(), `muster-${name}-`))));
  afterEngine(world, () => {
    if (process.env.MUSTER_KEEP) console.error(`Kept ${folder.path}`);
    else rmSync(folder.path, { recursive: true, force: true, maxRetries: 3 });
  });
  chmodSync(folder.path, 0o755);
  return folder;
}

/** Starts a server that ends with the world, or with this process. `assertAlive` fails with its log. */
export function startServer(world, log, program, args, env = process.env) {
  const file = openSync(log, "a");
  const child = spawn("setpriv", ["--pdeathsig", "KILL", program, ...args], {
    env,
    stdio: ["ignore", file, file],
  });
  closeSync(file);
  const ended = new Promise((done) => child.on("exit", done).on("error", done));
  afterEngine(world, () => {
    child.kill("SIGKILL");
    return ended;
  });
  return {
    pid: child.pid,
    log: () => readFileSync(log, "utf8"),
    assertAlive() {
      if (child.exitCode === null && child.signalCode === null) return;
      throw new Error(`${program} has ended:\n${this.log().slice(-4000)}`);
    },
  };
}

/** Puts a shell script first on the world's PATH, and gives its path. */
export function wrap(world, name, body) {
  const folder = world.at("wrappers");
  script(folder, name, body);
  if (!world.env.PATH.startsWith(`${folder.path}:`)) world.env.PATH = `${folder.path}:${world.env.PATH}`;
  return join(folder.path, name);
}

/** The living processes, in whatever namespace, each with its `pid`, `parent`, `command` and `mounts` namespace. */
export function processes() {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      const parent = Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/^PPid:\s*(\d+)/m)[1]);
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
      return { pid: Number(pid), parent, command, mounts: readlinkSync(`/proc/${pid}/ns/mnt`) };
    } catch {
      // It has ended meanwhile.
      return [];
    }
  });
}

/** Signals those of the processes that have not ended meanwhile. */
export function signal(targets, name) {
  for (const { pid } of targets) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
