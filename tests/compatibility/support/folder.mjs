// Saves a world's data folder and repository as text, and restores them under another path.

import { isUtf8 } from "node:buffer";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectRoot } from "../../support/world.mjs";
import { readRecord, writeRecord } from "./release.mjs";

const DATABASE = "data/muster.db";
/** Kept in another form, or of use only to the engine that was running. */
const LEFT_OUT =
  /^data\/(muster\.db.*|engine\..+|port|token|logs\/(engine|muster)[^/]*)$|^repo\/\.git\/(objects|hooks)\/./;
/** The database holds byte offsets into logs, so no path in one may change its length. */
const LOG = /^data\/logs\/|\.jsonl$/;

const places = (world) => [
  ["{{root}}", world.path],
  ["{{node}}", process.execPath],
  // Recordings are never edited, so this placeholder keeps the path that the first one has.
  ["{{tests}}/cli/puppet-process.mjs", join(projectRoot, "tests/support/puppet-process.mjs")],
];

/** `text` with placeholders for this machine's paths. */
export const portable = (world, text) =>
  places(world).reduce((result, [name, path]) => result.replaceAll(path, name), text);

const local = (world, text) =>
  places(world).reduce((result, [name, path]) => result.replaceAll(name, () => path), text);

function describe(world, name) {
  const path = join(world.path, name);
  const stats = statSync(path);
  if (stats.isDirectory()) return readdirSync(path).length === 0 ? { folder: true } : null;
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) return { base64: bytes.toString("base64") };
  const text = LOG.test(name) ? bytes.toString() : portable(world, bytes.toString());
  return stats.mode & 0o100 ? { text, executable: true } : { text };
}

/** The engine must have stopped. */
export function saveFolder(world, release) {
  const names = ["data", "repo"].flatMap((top) =>
    readdirSync(join(world.path, top), { recursive: true }).map((name) => join(top, name)),
  );
  const kept = names.filter((name) => !LEFT_OUT.test(name)).sort();
  const files = kept.map((name) => [name, describe(world, name)]).filter(([, file]) => file);
  writeRecord(release, "files", Object.fromEntries(files));

  const dump = execFileSync("sqlite3", [join(world.path, DATABASE), ".dump"], { encoding: "utf8" });
  writeFileSync(join(release, "database.sql"), portable(world, dump));

  const repo = world.at("repo");
  const input = repo.gitBytes("cat-file", "--batch-all-objects", "--batch-check=%(objectname)");
  const pack = execFileSync("git", ["pack-objects", "-q", "--stdout"], {
    cwd: repo.path,
    env: repo.env,
    input,
  });
  writeFileSync(join(release, "objects.pack"), pack);
}

/** Gives the repository. No engine has seen the folder yet. */
export function restoreFolder(world, release) {
  for (const [name, { folder, text, base64, executable }] of Object.entries(readRecord(release, "files"))) {
    const path = join(world.path, name);
    mkdirSync(folder ? path : dirname(path), { recursive: true });
    if (folder) continue;
    writeFileSync(path, base64 ? Buffer.from(base64, "base64") : local(world, text));
    if (executable) chmodSync(path, 0o755);
  }

  const dump = local(world, readFileSync(join(release, "database.sql"), "utf8"));
  execFileSync("sqlite3", ["-bail", join(world.path, DATABASE)], {
    input: `PRAGMA journal_mode=WAL;\n${dump}`,
  });

  const repo = world.at("repo");
  mkdirSync(join(repo.path, ".git/objects"), { recursive: true });
  const input = readFileSync(join(release, "objects.pack"));
  execFileSync("git", ["unpack-objects", "-q"], { cwd: repo.path, env: repo.env, input });
  return repo;
}
