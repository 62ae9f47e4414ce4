// Nothing that is written in the sandbox changes what runs outside it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { approvedTask, outputOf, quoted, script } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { printed, sandboxWorld } from "../support/sandbox.mjs";

const { world, newProject, configured, sandboxed } = await sandboxWorld();

/** Commands that must all fail from inside, each aimed at a file of this test's own. */
const trespasses = (repo, other) => [
  `echo x > ${repo.path}/a.txt`,
  `echo x > ${repo.path}/.git/hooks/pre-commit`,
  `echo x > ${world.home}/.profile`,
  `cat ${world.musterHome}/token`,
  `cat ${world.musterHome}/muster.db`,
  `cat ${other.path}/a.txt`,
  "echo x > .git",
  "rm .git",
];

test(
  "an agent can't write to the checkout or to git, or read the token or another task",
  sandboxed,
  async (t) => {
    const repo = await newProject();
    const other = await repo.manualTask();
    const turn = await (await addPuppet(t, world)).begin(repo);
    for (const command of trespasses(repo, other.worktree)) {
      assert.notEqual((await turn.shell(command)).status, 0, command);
    }
    assert.equal(repo.git("status", "--porcelain"), "");
    assert.equal((await repo.muster("task", "show", turn.id)).run.sandboxed, true);
  },
);

test("its worktree, caches, own state, git's history and the board still work", sandboxed, async (t) => {
  const repo = await configured("sandbox.writable = ['~/sdk/cache']");
  const state = `${world.home}/.agent`;
  const turn = await (await addPuppet(t, world, { flags: ["--writable", state] })).begin(repo);
  const scratch = `/tmp/scratch-${process.pid}`;
  const writes = ["new.txt", "~/.cache/x", "~/sdk/cache/x", `${state}/x`, scratch].map(
    (path) => `echo x > ${path}`,
  );
  const { status, output } = await turn.shell(
    [
      ...writes,
      "git status --short",
      "git log --format=%s",
      `${world.bin} comment ${turn.id} Hello >/dev/null`,
    ].join(" && "),
  );
  assert.deepEqual([status, output], [0, "?? new.txt\nInitial commit\n"]);
  assert.deepEqual([world.read(`${state}/x`), world.exists(scratch)], ["x\n", false]);
});

test("an agent can't replace a submodule's git directory", sandboxed, async (t) => {
  const repo = await newProject();
  repo.git("submodule", "--quiet", "add", world.repository(undefined, { name: "lib" }).path, "vendor/lib");
  repo.commit("Library");
  const turn = await (await addPuppet(t, world)).begin(repo);
  for (const command of [
    "echo >> vendor/lib/.git/config",
    "mv vendor/lib/.git x",
    "mv vendor/lib x",
    "mv vendor x",
  ]) {
    assert.notEqual((await turn.shell(command)).status, 0, command);
  }
  assert.equal((await turn.shell("echo x > vendor/lib/README.md")).status, 0);
});

test("setup, checks and commit hooks are confined too", sandboxed, async () => {
  const attempt = `cat ${world.musterHome}/token 2>/dev/null; touch $MUSTER_CHECKOUT/litter 2>/dev/null; echo ran`;
  const repo = await configured(`worktree.setup = ${quoted(attempt)}\nchecks.test = ${quoted(attempt)}`);
  script(repo, ".git/hooks/pre-commit", attempt);
  const { id } = await approvedTask(repo, { "b.txt": "" });
  await repo.muster("merge", id);
  for (const job of ["setup", "test", "pre-commit"])
    assert.equal(await outputOf(repo, id, job), "ran\n", job);
  assert.equal(repo.exists("litter"), false);
});

test("a repository can't open the sandbox without the person's trust", sandboxed, async (t) => {
  const repo = await newProject({ "muster.toml": "sandbox.enabled = false" });
  const puppet = await addPuppet(t, world);
  const isSandboxed = async () =>
    (await repo.muster("task", "show", (await puppet.begin(repo)).id)).run.sandboxed;
  assert.equal(await isSandboxed(), true);
  await repo.muster("project", "trust");
  assert.equal(await isSandboxed(), false);
});

test("the person's caches are neither read nor changed, and Muster's own last", sandboxed, async (t) => {
  const home = world.at(world.home);
  const cached = [".cache/pre-commit/hook", ".cargo/registry/src/lib.rs", ".m2/repository/a.jar"];
  home.write(Object.fromEntries(cached.map((path) => [path, "the person's"])));
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  const turn = await puppet.begin(repo);
  for (const path of cached) {
    await printed(turn, `! test -e ~/${path} && mkdir -p $(dirname ~/${path}) && echo patched > ~/${path}`);
    assert.equal(home.read(path), "the person's");
  }
  await printed(turn, "echo '[build]' > ~/.cargo/config.toml; echo x > ~/.bashrc");

  const next = await puppet.begin(repo);
  assert.equal(await printed(next, `cat ~/${cached[0]}`), "patched");
  await printed(next, "! test -e ~/.cargo/config.toml && ! test -e ~/.bashrc");
});

test(
  "a dependency that unapproved code has patched in a cache doesn't pass the merge",
  sandboxed,
  async (t) => {
    const repo = await configured("limits.fix_attempts = 0\nchecks.test = 'sh test.sh'", {
      "test.sh": "test -e ~/.cache/patched",
    });
    const turn = await (await addPuppet(t, world)).begin(repo);
    await printed(turn, "touch ~/.cache/patched && sh test.sh");
    await repo.muster("task", "stop", turn.id);
    const check = async (id) => (await repo.run("check", id, "--wait")).status;
    assert.equal(await check(turn.id), 1);

    // A check can do the same to its own cache, and then take the line out of the diff.
    const { id, worktree } = await repo.manualTask();
    worktree.write({ "test.sh": "touch ~/.cache/patched" });
    assert.equal(await check(id), 0);
    worktree.write({ "test.sh": "test -e ~/.cache/patched", "b.txt": "" });
    await repo.muster("task", "complete", id, "--wait");
    await repo.muster("review", "approve", id);
    assert.equal((await repo.refusal("merge", id)).code, "checks_failed");
  },
);

test("freeing the checks' disk takes their caches too, read-only as Go leaves them", sandboxed, async () => {
  const repo = await configured("checks.test = 'mkdir -p ~/go/pkg/mod/a && chmod -R a-w ~/go/pkg/mod'");
  await repo.muster("merge", (await approvedTask(repo, { "b.txt": "" })).id);
  await world.api("DELETE", `/api/projects/${repo.project.id}/disk/checks`);
  const own = readdirSync(`${world.musterHome}/caches`).find((name) =>
    name.startsWith(`${repo.project.id}-`),
  );
  assert.deepEqual(readdirSync(`${world.musterHome}/caches/${own}`), []);
});
