import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../cli/puppet.mjs";
import { approvedTask, gatedWorld, outputOf, quoted, script } from "../gates/support.mjs";
import { createWorld } from "../support/world.mjs";

const { world, newProject, configured } = gatedWorld();
const { problem } = await world.api("GET", "/api/sandbox");
const sandboxed = { skip: problem?.message };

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
  "git -c user.name=A -c user.email=a@b commit --allow-empty -m x",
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

test("where the sandbox can't start, Muster says why, and 'all' allows no more than edits", async (t) => {
  const bare = createWorld(t);
  script(bare, "bin/bwrap", "echo 'No permissions to create new namespace' >&2; exit 1");
  bare.env.PATH = `${bare.path}/bin:${bare.env.PATH}`;
  const repo = await bare.project();
  assert.match(
    (await bare.api("GET", "/api/sandbox")).problem.message,
    /no sandbox: (No permissions|it needs Linux)/,
  );

  const turn = await (await addPuppet(t, bare)).begin(repo, "Work", "--permissions", "all");
  turn.ask("make");
  const { run } = await bare.api("GET", `/api/projects/1/tasks/${turn.id}/wait`);
  assert.deepEqual([run.sandboxed, run.permissions[0].title], [false, "make"]);
});
