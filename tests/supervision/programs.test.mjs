// The programs that a project's commands name.

import assert from "node:assert/strict";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { createWorld } from "../support/world.mjs";
import { worldWithoutAgents } from "./support.mjs";

const PYTHON = { "pyproject.toml": "[project]\nname = 'app'\n[build-system]\n", "tests/test_a.py": "" };

test("doctor and the settings name a missing program until it is installed", async (t) => {
  const { world } = worldWithoutAgents(t);
  const repo = await world.project({ ...PYTHON, "uv.lock": "" });
  const { stdout } = await repo.run("doctor");
  assert.match(stdout, /repo +not ready: the suggested worktree.setup needs `uv`.*pipx install uv/s);
  assert.match((await repo.refusal("project", "check", "--suggested")).message, /needs `uv`/);

  await repo.muster("config", "set", "checks.test", "git status && CI=1 uv run pytest");
  const [{ name, problem }] = (await repo.muster("doctor")).projects;
  assert.deepEqual([name, problem.message], ["repo", "checks.test needs `uv`, which is not installed"]);
  assert.deepEqual((await repo.muster("config", "show")).missingPrograms, problem);

  script(world, "bin/uv", "");
  assert.deepEqual((await repo.muster("doctor")).projects, []);
  assert.equal((await repo.muster("config", "show")).missingPrograms, null);
});

test("with no lockfile, uv is suggested only on a machine that has it", async (t) => {
  const { world } = worldWithoutAgents(t);
  const repo = await world.project(PYTHON);
  const setup = async () => (await repo.muster("config", "suggest")).suggested.worktree.setup;
  assert.match(await setup(), /^python3 -m venv/);
  script(world, "bin/uv", "");
  assert.match(await setup(), /^uv venv/);
});

test("a check of the target runs in the sandbox", { skip: process.platform !== "linux" }, async (t) => {
  const world = createWorld(t);
  const repo = await world.project({ Makefile: 'test:\n\ttouch "$$MUSTER_CHECKOUT/written"\n' });
  assert.equal((await repo.refusal("project", "check", "--suggested")).code, "checks_failed");
  const { output } = await repo.muster("project", "check", "--last");
  assert.match(Object.values(output)[0], /Read-only file system/);
  assert.equal(repo.exists("written"), false);
});
