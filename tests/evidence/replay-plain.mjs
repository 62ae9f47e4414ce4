// The plain script that Muster is compared with. It uses git and a shell, and none of Muster's code.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";

const TIMEOUT_MS = 60_000;

/** A file's lines with their ends, or null if the commit has no such file. */
export function linesAt(repo, commit, path) {
  if (!repo.git("ls-tree", commit, "--", path)) return null;
  const text = repo.gitBytes("show", `${commit}:${path}`).toString();
  return text.split(/(?<=\n)/);
}

export function changedPaths(repo, base, commit) {
  return repo.git("diff", "--name-only", "--no-renames", base, commit).split("\n");
}

/** One side of a hunk's header. For an empty side git names the line before it; `start` is the line after. */
function span(start, count = "1") {
  return { start: Number(start) + Number(count === "0"), count: Number(count) };
}

/** The hunks of `git diff -U0` in the files whose paths match `source`. */
export function sourceHunks(repo, base, commit, source) {
  const hunks = [];
  for (const path of changedPaths(repo, base, commit).filter((it) => source.test(it))) {
    const diff = repo.git("diff", "-U0", base, commit, "--", path);
    for (const header of diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)) {
      hunks.push({ path, before: span(header[1], header[2]), after: span(header[3], header[4]) });
    }
  }
  return hunks;
}

/** The commit's file with one hunk reversed, as `{path: text}`. The text is null if the hunk adds the file. */
export function withoutHunk(repo, base, commit, { path, before, after }) {
  const old = linesAt(repo, base, path);
  if (!old) return { [path]: null };
  const restored = old.slice(before.start - 1, before.start - 1 + before.count);
  const lines = linesAt(repo, commit, path) ?? [];
  return { [path]: lines.toSpliced(after.start - 1, after.count, ...restored).join("") };
}

/** Runs at the lowest priority, as Muster's experiments do, so that a busy machine slows both alike. */
async function shell({ path, env }, command) {
  const child = spawn("nice", ["-n", "19", "sh", "-c", command], {
    cwd: path,
    env,
    stdio: "ignore",
    detached: true,
  });
  const timer = setTimeout(() => process.kill(-child.pid, "SIGKILL"), TIMEOUT_MS);
  const [status] = await once(child, "exit");
  clearTimeout(timer);
  return status ?? "timeout";
}

/**
 * Checks `commit` out afresh, writes `files` over it, and runs the setup and then the tests once. `status` is the
 * tests' exit code or "timeout". The checkout stays until the next call.
 */
export async function testFresh(repo, commit, files, { setup, test }) {
  const checkout = repo.at("../fresh");
  rmSync(checkout.path, { recursive: true, force: true });
  const started = performance.now();
  repo.git("clone", "--quiet", "--shared", "--no-checkout", ".", checkout.path);
  checkout.git("checkout", "--quiet", "--detach", commit);
  checkout.write(files);
  if (setup && (await shell(checkout, setup)) !== 0)
    throw new Error(`The setup failed at ${commit}: ${setup}`);
  const status = await shell(checkout, test);
  return { checkout, status, millis: Math.round(performance.now() - started) };
}
