// What it costs that each check begins as a fresh clone would.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NETWORK, RUST } from "../support/toolchains.mjs";
import { projectRoot } from "../support/world.mjs";
import { medians, rest, timed } from "./fixture.mjs";
import { against } from "./report.mjs";

const ROUNDS = 3;

/** The files that Muster's own repository tracks in `folder`, by their paths from there. */
function filesIn(folder) {
  const cwd = join(projectRoot, folder);
  const names = execFileSync("git", ["ls-files", "-z"], { cwd, encoding: "utf8" })
    .split("\0")
    .filter(Boolean);
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(cwd, name))]));
}

const PROJECTS = {
  TypeScript: () => ({
    files: { ...filesIn("ui"), ".gitignore": "node_modules\ndist\n" },
    edited: "src/main.tsx",
    setup: "npm ci --prefer-offline --no-audit --no-fund",
    check: "npm run typecheck && npx vite build",
  }),
  Rust: () => ({
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": `[package]\nname = "app"\nedition = "2021"\n[dependencies]\nserde_json = "1"\n`,
      "src/lib.rs": `#[test]\nfn reads() { assert_eq!(serde_json::json!([1]).to_string(), "[1]")  }\n`,
    },
    edited: "src/lib.rs",
    setup: "cargo fetch",
    check: "cargo test",
  }),
};

/** After a one-line change: a merge, the check alone where all earlier output is kept, and a fresh clone. */
async function measure(world, name, { files, edited, setup, check }) {
  const toml = `worktree.setup = "${setup}"\nchecks.test = "${check}"\n`;
  const repo = await world.project({ ...files, "muster.toml": toml }, { name });
  await repo.muster("project", "trust");
  const run = (folder, command) =>
    timed(() => execFileSync("sh", ["-c", command], { cwd: folder.path, env: world.env, stdio: "ignore" }));
  const round = async (index) => {
    const { id, worktree } = await repo.manualTask();
    worktree.write({ [edited]: `${files[edited]}// ${index}\n` });
    await repo.muster("task", "complete", id);
    await repo.muster("review", "approve", id);
    await repo.muster("check", id, "--stop");
    await rest(world);
    const merge = await timed(() => repo.muster("merge", id));
    await rest(world);
    const clone = `git clone -q ${name} fresh && cd fresh && ${setup} && ${check}`;
    const [kept, fresh] = [await run(repo, check), await run(world, clone)];
    world.write({ fresh: null });
    return [merge, kept, fresh];
  };
  // This fills every cache of downloads.
  await run(repo, setup);
  await round("first");
  return medians(ROUNDS, round);
}

export const CHECK_PARTS = {
  async checks(world) {
    Object.assign(world.env, RUST, NETWORK);
    for (const [name, project] of Object.entries(PROJECTS)) {
      const [merge, kept, fresh] = await measure(world, name, project());
      against(`A merge with its setup and check, ${name}`, merge, 1.25, fresh, "a fresh clone");
      const cost = `${(merge / kept).toFixed(1)}× the check alone with all output kept, ${kept.toFixed(0)} ms`;
      console.log(`| The same | ${cost} | | |`);
    }
  },
};
