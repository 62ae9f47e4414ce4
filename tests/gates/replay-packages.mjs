// Makes a task of each commit that changes a lockfile, and compares the packages that `muster diff` lists with the
// package manager's own listing before and after.

import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { World } from "../support/world.mjs";
import { ENV } from "./package-managers.mjs";

/** Stands for the version of a package from git, which uv's listing leaves out. Only its name is compared. */
const UNTOLD = "?";

/** A command that lists the locked packages, and how to get each `name version` from its output. */
const LISTINGS = {
  "package-lock.json": {
    command: "npm query '*' --package-lock-only",
    read: (output) =>
      JSON.parse(output)
        .filter(({ location }) => location.includes("node_modules/"))
        .map(({ name, version }) => `${name} ${version}`),
  },
  "Cargo.lock": {
    command: "cargo metadata --locked --all-features --format-version 1",
    read: (output) =>
      JSON.parse(output)
        .packages.filter(({ source }) => source)
        .map(({ name, version }) => `${name} ${version}`),
  },
  "uv.lock": {
    command: "uv export --frozen --all-packages --all-extras --all-groups --no-emit-local --no-hashes",
    read: (output) =>
      [...output.matchAll(/^([\w.-]+)(?:==(\S+)| @ )/gm)].map(
        ([, name, version]) => `${name} ${version ?? UNTOLD}`,
      ),
  },
};

const [source, lockfile, most = "100"] = process.argv.slice(2);
const listing = LISTINGS[lockfile];
if (!source || !listing) {
  console.error(`Usage: scripts/replay-packages REPOSITORY ${Object.keys(LISTINGS).join("|")} [COMMITS]`);
  process.exit(2);
}

/** Undefined if the package manager refuses, as when a commit's lockfile doesn't match its manifest. */
function packagesIn({ path, env }) {
  const { status, stdout } = spawnSync("sh", ["-c", listing.command], {
    cwd: path,
    env,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return status === 0 ? new Set(listing.read(stdout)) : undefined;
}

/** What one side of the listing gets wrong. A manifest's change may name a version that both lockfiles have. */
function mistakes(dependencies, side, own, other) {
  const all = dependencies.filter((it) => it.lockfile === lockfile).flatMap((it) => [it, ...it.brings]);
  function named(it) {
    if (own.has(`${it.name} ${UNTOLD}`)) return `${it.name} ${UNTOLD}`;
    return it[side].startsWith("npm:") ? it[side].slice(4).replace(/(.)@/, "$1 ") : `${it.name} ${it[side]}`;
  }
  const listed = all.filter((it) => it[side] !== null);
  const missed = [...own].filter((id) => !other.has(id) && !listed.some((it) => named(it) === id));
  const isLocked = (it) => [...own].some((id) => id.startsWith(`${it.name} `));
  const isRight = (it) =>
    (it.declared && !isLocked(it)) ||
    (own.has(named(it)) &&
      (it.declared || it.from === it.to || named(it).endsWith(UNTOLD) || !other.has(named(it))));
  const invented = listed.filter((it) => !isRight(it)).map(named);
  return [...missed.map((id) => `${side}: missed ${id}`), ...invented.map((id) => `${side}: invented ${id}`)];
}

const world = new World({ env: ENV });
const totals = { compared: 0, wrong: 0, refusedByManager: 0, packages: 0 };
try {
  world.git("clone", "--quiet", "--shared", resolve(source), "repo");
  const repo = world.at("repo");
  const commits = repo
    .git("log", "--first-parent", "--diff-filter=M", "--format=%H", "--", lockfile)
    .split("\n");
  await repo.muster("project", "add");
  for (const commit of commits) {
    if (totals.compared === Number(most)) break;
    repo.git("reset", "--quiet", "--hard", `${commit}^`);
    const { id, worktree } = await repo.manualTask(commit);
    worktree.git("read-tree", "--reset", "-u", commit);
    const { dependencies } = await repo.muster("package", "list", id);
    const [before, after] = [packagesIn(repo), packagesIn(worktree)];
    await repo.muster("task", "close", id, "--force");
    if (!before || !after) {
      totals.refusedByManager += 1;
      continue;
    }
    const wrong = [
      ...mistakes(dependencies, "from", before, after),
      ...mistakes(dependencies, "to", after, before),
    ];
    if (wrong.length > 0) console.log(commit, wrong.join("; "));
    totals.compared += 1;
    totals.wrong += Number(wrong.length > 0);
    totals.packages += dependencies.reduce((sum, { brings }) => sum + 1 + brings.length, 0);
  }
} finally {
  await world.dispose();
}
console.log(totals);
process.exitCode = Number(totals.wrong > 0);
