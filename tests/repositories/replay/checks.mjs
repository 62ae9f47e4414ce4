// One commit's trip through a merge's checks, compared with the same commands in a fresh clone.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";

/** For each command, on both sides. A fault can make a test loop for ever. */
const LIMIT_SECONDS = 80;

/** Each gives a source file's new text, or null to delete it. `pick` chooses among several. */
const FAULTS = {
  "a deleted file": () => null,
  "a file cut short": (text) => text.slice(0, text.length / 2),
  "a reversed comparison": (text, pick) => {
    const index = pick([...text.matchAll(/(?<= )==/g)])?.index;
    return index === undefined ? null : `${text.slice(0, index)}!${text.slice(index + 1)}`;
  },
};

/** The file stays untracked, so it holds for every commit. */
export async function configure(project, { setup, check }) {
  project.write({ ".git/info/exclude": "/muster.toml\n" });
  await project.muster("config", "set", "limits.check_seconds", LIMIT_SECONDS);
  if (setup) await project.muster("config", "set", "worktree.setup", setup);
  await project.muster("config", "set", "checks.replay", check);
}

/** Its `name`, and the `files` to write. It depends only on the seed and the commit. */
export function chooseFault(project, commit, { seed, sources }) {
  let draws = 0;
  const pick = (list) =>
    list[createHash("sha256").update(`${seed} ${commit} ${draws++}`).digest().readUInt32BE() % list.length];
  const empty = project.git("hash-object", "-t", "tree", "/dev/null");
  const listing = project.git("diff", "--name-only", "-z", empty, commit, "--", ...sources);
  const path = pick(listing.split("\0").filter(Boolean));
  if (!path) throw new Error("--sources matches none of its files");
  const [kind, damage] = pick(Object.entries(FAULTS));
  const text = damage(project.gitBytes("show", `${commit}:${path}`).toString(), pick);
  return { name: `${text === null ? "a deleted file" : kind}, ${path}`, files: { [path]: text } };
}

/** Whether the checks passed. Throws if Muster and the fresh clone disagree. */
export async function replayChecks(project, commit, fault, request) {
  const files = fault?.files ?? {};
  const merged = await merges(project, commit, files);
  const passed = await passesInAFreshClone(project, commit, files, request);
  const outcome = merged ? "Muster merged what fails" : "Muster refused what passes";
  assert.ok(merged === passed, `${outcome} in a fresh clone${fault ? `, with ${fault.name}` : ""}`);
  return passed;
}

async function merges(project, commit, files) {
  project.git("checkout", "--quiet", "--force", "-B", "main", `${commit}^`);
  const { id, worktree } = await project.manualTask(`Replay ${commit}`);
  worktree.git("read-tree", "--reset", "-u", commit);
  worktree.write(files);
  await project.muster("task", "complete", id);
  await project.muster("review", "approve", id);
  // Only the merge's own run is measured.
  await project.muster("check", id, "--stop");
  const { error } = JSON.parse((await project.run("--json", "merge", id)).stdout);
  if (!error) return true;
  await project.muster("task", "close", id, "--force");
  if (!["checks_failed", "setup_failed"].includes(error.code)) throw new Error(error.message);
  return false;
}

async function passesInAFreshClone(project, commit, files, { setup, check }) {
  const clone = project.at("../fresh");
  project.git("clone", "--quiet", "--no-checkout", ".", clone.path);
  try {
    clone.git("checkout", "--quiet", "--detach", commit);
    clone.write(files);
    return (await passes(clone, setup ?? "true")) && (await passes(clone, check));
  } finally {
    project.write({ [clone.path]: null });
  }
}

async function passes(folder, command) {
  const options = { cwd: folder.path, env: folder.env, stdio: "ignore", detached: true };
  const shell = spawn("sh", ["-c", command], options);
  const timer = setTimeout(() => process.kill(-shell.pid, "SIGKILL"), LIMIT_SECONDS * 1000);
  const [status] = await once(shell, "exit");
  clearTimeout(timer);
  return status === 0;
}
