// A world whose muster runs in a user and mount namespace of its own, so that a fault reaches nothing else.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { needs } from "../support/prerequisites.mjs";
import { until } from "../support/until.mjs";
import { createWorld, musterBin } from "../support/world.mjs";

const UNSHARE = ["--user", "--map-root-user", "--mount"];
const isOffered = spawnSync("unshare", [...UNSHARE, "mount", "-t", "tmpfs", "probe", tmpdir()]).status === 0;

/** A test's options. Only Linux has namespaces, so other systems skip the test in CI too. */
export const needsNamespace =
  process.platform === "linux"
    ? needs(
        isOffered,
        "a user namespace with mounts",
        "Install util-linux, and allow unprivileged user namespaces.",
      )
    : { skip: "only Linux has user namespaces" };

export async function confinedWorld(t) {
  const world = createWorld(t);
  const holder = spawn("unshare", [...UNSHARE, "sh", "-c", "echo ready; exec cat"]);
  // Hooks run in order, so the engine has stopped by then.
  t.after(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  assert.notEqual(readlinkSync(`/proc/${holder.pid}/ns/user`), readlinkSync("/proc/self/ns/user"));

  const enter = [`--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  world.write({ muster: `#!/bin/sh\nexec nsenter ${enter.join(" ")} env -C "$PWD" '${musterBin}' "$@"\n` });
  world.bin = `${world.path}/muster`;
  chmodSync(world.bin, 0o755);

  /** Runs a script in the namespace, and gives what it printed. */
  const inside = (script, ...args) =>
    execFileSync("nsenter", [...enter, "sh", "-ec", script, "sh", ...args], {
      env: world.env,
      encoding: "utf8",
      stdio: "pipe",
    });

  /** The same for a change of mounts, which an engine's last instant may still hold up. */
  const onceFree = (script, ...args) =>
    until(script, () => inside(`${script} && echo done || true`, ...args));

  return {
    world,
    inside,
    onceFree,
    /** A folder as the namespace has it, for reading and writing files. */
    view: ({ path }) => world.at(`/proc/${holder.pid}/root${path}`),
    /** Moves a folder to a small disk of its own. */
    smallDisk(path) {
      mkdirSync(path, { recursive: true });
      inside('cd "$1"; mount -t tmpfs -o size=16m small "$1"; cp -a . "$1"', path);
      return {
        fill: () =>
          assert.throws(() => inside('head -c 17M /dev/zero >> "$1/filler"', path), /No space left/),
        free: () => inside('rm "$1/filler"', path),
        remount: (mode) => onceFree('mount -o "remount,bind,$2" "$1"', path, mode),
      };
    },
    /** The files in /proc/sys/user belong to the namespace of whoever opens them. */
    limit: (name, value) => inside('echo "$2" > "/proc/sys/user/$1"', name, String(value)),
  };
}
