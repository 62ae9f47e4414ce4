// Suggestions for monorepos, tried with the real package managers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { checkedTask, jobsOf } from "../support/gates.mjs";
import { sharedWorld } from "../support/tasks.mjs";
import { RUST } from "../support/toolchains.mjs";
import { projectRoot } from "../support/world.mjs";

const PATH = `${join(projectRoot, "tests/gates/tools/node_modules/.bin")}:${process.env.PATH}`;
const { newProject } = sharedWorld({ env: { ...RUST, PATH, npm_config_update_notifier: "false" } });

const manifest = (name, scripts, more) => JSON.stringify({ name, version: "1.0.0", scripts, ...more });

/** How each check fares in a task that writes `files`. */
async function outcomes(repo, files) {
  const { id } = await checkedTask(repo, files);
  const checks = (await jobsOf(repo, id)).filter(({ kind }) => kind === "check");
  return Object.fromEntries(checks.map(({ name, state }) => [name, state]));
}

/** `web` tests what `core` builds, and `zip` has nothing to do with either. */
const packages = (version) => ({
  ".gitignore": "node_modules\ndist.js\n",
  "packages/core/package.json": manifest("@x/core", { build: "cp src.js dist.js" }, { main: "dist.js" }),
  "packages/core/src.js": "module.exports = 0;\n",
  "packages/web/package.json": manifest(
    "web",
    { test: "node test.js" },
    { dependencies: { "@x/core": version } },
  ),
  "packages/web/test.js": "process.exit(require('@x/core'));\n",
  "packages/zip/package.json": manifest("zip", { test: "true" }),
});

const WORKSPACES = {
  npm: {
    "package.json": manifest("root", { test: "npm test --workspaces" }, { workspaces: ["packages/*"] }),
    ...packages("*"),
  },
  pnpm: {
    "package.json": manifest("root", { test: "pnpm -r test" }),
    "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
    ...packages("workspace:*"),
  },
};

for (const [tool, files] of Object.entries(WORKSPACES)) {
  test(`with ${tool}, a change that breaks a dependant fails its check, and skips the others`, async () => {
    const repo = await newProject(files);
    await repo.muster("project", "check", "--suggested", "--save");
    assert.match(repo.read("muster.toml"), /^\[checks\.web-test\]$/m);
    assert.deepEqual(await outcomes(repo, { "packages/core/src.js": "module.exports = 1;\n" }), {
      "web-test": "failed",
      "zip-test": "skipped",
    });
  });
}

test("with Cargo, a change that breaks a dependant fails its check, and skips the others", async () => {
  const crate = (name, source, more = "") => ({
    [`crates/${name}/Cargo.toml`]: `[package]\nname = "${name}"\nedition = "2021"\n${more}`,
    [`crates/${name}/src/lib.rs`]: source,
  });
  const repo = await newProject({
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": `[workspace]\nresolver = "2"\nmembers = ["crates/*"]\ndependencies.base.path = "crates/base"\n`,
    ...crate("app", "pub use base::ONE;\n", "[dependencies]\nbase.workspace = true\n"),
    ...crate("base", "pub const ONE: u8 = 1;\n"),
    ...crate("zip", ""),
  });
  await repo.muster("project", "check", "--suggested", "--save");
  const { lint: _, ...tests } = await outcomes(repo, { "crates/base/src/lib.rs": "" });
  assert.deepEqual(tests, { "app-test": "failed", "base-test": "passed", "zip-test": "skipped" });
});

test("a frontend and a backend are set up in their folders, and a check that was left out can be added", async () => {
  const repo = await newProject({
    ".gitignore": "node_modules\n",
    "backend/package.json": manifest("backend", { test: "false" }),
    "frontend/package.json": manifest(
      "frontend",
      { test: "node -r kit" },
      { dependencies: { kit: "file:kit" } },
    ),
    "frontend/kit/package.json": manifest("kit"),
    "frontend/kit/index.js": "",
  });
  const { suggested } = await repo.muster("config", "suggest");
  assert.match((await repo.run("config", "suggest")).stdout, /checks\.frontend-test\.paths = \["frontend"/);
  const { stdout } = await repo.run("project", "check", "--suggested", "--save");
  const [, toAdd] = stdout.match(/backend-test failed, and is left out\. To add it: (.*)/);
  execFileSync("sh", ["-c", `muster() { "$0" "$@"; }; ${toAdd}`, repo.bin], {
    cwd: repo.path,
    env: repo.env,
  });
  assert.deepEqual((await repo.muster("config", "show")).config.checks, suggested.checks);

  assert.deepEqual(await outcomes(repo, { "frontend/new.js": "" }), {
    "backend-test": "skipped",
    "frontend-test": "passed",
  });
});
