import assert from "node:assert/strict";
import { test } from "node:test";
import { checkedTask, gatedWorld, isClosedPort, jobsOf, latch, outputOf, quoted } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { land } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, configured } = gatedWorld();

test("only listed ignored files are copied, and they never enter the diff or the trash", async () => {
  const repo = await configured("worktree.copy = ['.env', 'keys/*.json']", { ".gitignore": ".env*\nkeys\n" });
  repo.write({ ".env": "A=1\n", ".env.prod": "B=2\n", "keys/a.json": "{}", "keys/b.pem": "" });
  const { id, worktree } = await checkedTask(repo, { ".gitignore": "" });
  const present = [".env", ".env.prod", "keys/a.json", "keys/b.pem"].filter((path) => worktree.exists(path));
  assert.deepEqual(present, [".env", "keys/a.json"]);
  assert.deepEqual(
    (await repo.hunks(id)).map(({ path }) => path),
    [".gitignore"],
  );

  await land(repo, id);
  assert.deepEqual(await repo.muster("project", "disk"), {
    worktrees: 0,
    spare: 0,
    checks: 0,
    trash: 0,
    logs: 0,
  });
  assert.equal(repo.read(".env"), "A=1\n");
});

test("the agent waits for the setup command, whose output shows as it runs, and gets the same ports", async (t) => {
  const hold = await latch(t);
  const setup = `echo web=$MUSTER_PORT_WEB; ${hold.command}`;
  const repo = await configured(`[worktree]\nports = ['web', 'my-api']\nsetup = ${quoted(setup)}`);
  const puppet = await addPuppet(t, world);
  const { id } = await repo.muster("task", "add", "Work");
  const { ports } = await repo.muster("task", "start", id, "--agent", puppet.name);
  const run = await hold.next();
  await until("its output", async () => (await outputOf(repo, id, "setup")) === `web=${ports.web}\n`);
  const card = await repo.muster("task", "show", id);
  assert.deepEqual([card.setup.state, card.run.state, run.cwd], ["running", "queued", card.worktree]);

  run.release();
  const { env } = await puppet.nextTurn();
  assert.deepEqual([env.MUSTER_PORT_WEB, env.MUSTER_PORT_MY_API], [ports.web, ports["my-api"]].map(String));
  const other = await repo.muster("task", "add", "Other", "--from", "main");
  assert.equal(new Set([ports, other.ports].flatMap(Object.values)).size, 4);

  const abandoned = await hold.next();
  await repo.muster("task", "delete", other.id);
  await abandoned.ended;
});

test("a failed setup spends no agent, and starting again runs it again", async (t) => {
  const repo = await configured("worktree.setup = 'test -e ready || { echo not ready; exit 3; }'");
  const puppet = await addPuppet(t, world);
  const { id } = await repo.muster("task", "add", "Work");
  const { code, message } = await repo.refusal("task", "start", id, "--agent", puppet.name, "--wait");
  assert.deepEqual([code, message], ["setup_failed", "the setup command failed (exit code 3)"]);
  assert.equal(await outputOf(repo, id, "setup"), "not ready\n");
  assert.deepEqual((await repo.muster("task", "log", id)).lines, []);

  repo.at((await repo.muster("task", "show", id)).worktree).write({ ready: "" });
  await repo.muster("task", "start", id);
  assert.equal((await puppet.nextTurn()).id, id);
});

test("a preview serves the task's files on its port until it is stopped or the task merges", async () => {
  const server = `require("http").createServer((_, reply) => reply.end(require("fs").readFileSync("b.txt")))
    .listen(process.env.MUSTER_PORT_WEB, () => console.log("up"));`;
  const repo = await configured(
    "[worktree]\nports = ['web']\nteardown = 'cat b.txt; exit 1'\n[run]\nweb = 'node server.cjs & wait'",
    { "server.cjs": server },
  );
  const { id, worktree } = await checkedTask(repo, { "b.txt": "from the task" });
  const start = async () => {
    const { url } = await repo.muster("run", "start", id, "web");
    await until("the server", async () => (await outputOf(repo, id, "web")) === "up\n");
    assert.equal(await (await fetch(url)).text(), "from the task");
    return url;
  };
  const url = await start();
  assert.equal((await repo.muster("run", "stop", id, "web")).state, "stopped");
  await assert.rejects(fetch(url), isClosedPort);
  assert.equal((await repo.refusal("run", "start", id, "api")).code, "unknown_run");

  assert.equal(await start(), url);
  await land(repo, id);
  await assert.rejects(fetch(url), isClosedPort);
  assert.deepEqual(
    (await jobsOf(repo, id)).map(({ name, state }) => `${name} ${state}`),
    ["web stopped", "teardown failed"],
  );
  assert.equal(await outputOf(repo, id, "teardown"), "from the task");
  assert.equal(worktree.exists(), false, "a failed teardown only warns");
});

test("a build folder is cloned whole or not at all, and never passes for the task's work", async () => {
  const repo = await configured("worktree.seed = ['out']");
  repo.write({ "out/deep/lib.o": "built" });
  const { id, worktree } = await checkedTask(repo, { "b.txt": "b\n" });
  if (worktree.exists("out")) assert.equal(worktree.read("out/deep/lib.o"), "built");
  assert.deepEqual(
    (await repo.hunks(id)).map(({ path }) => path),
    ["b.txt"],
  );
});

test("reclaiming frees the checks' worktrees and the trash, and leaves open tasks alone", async () => {
  const repo = await configured("checks.test = 'echo fine'", { ".gitignore": "notes\n" });
  await repo.muster("task", "close", (await checkedTask(repo, { notes: "kept", "b.txt": "" })).id);
  const { id } = await checkedTask(repo, { "c.txt": "c\n" });
  const { restorable, spare, ...before } = await repo.muster("project", "disk");
  assert.ok(Object.values(before).every((bytes) => bytes > 0));
  await repo.muster("project", "disk", "--reclaim", "checks");
  assert.deepEqual(await repo.muster("project", "disk", "--reclaim", "trash"), {
    ...before,
    spare,
    checks: 0,
    trash: 0,
    takenFrom: restorable,
  });
  assert.equal(repo.git("worktree", "list").split("\n").length, 2);
  assert.equal((await repo.muster("check", id, "--wait")).checks.state, "passed");
});

test("a preview gets the port that it mentions, and not one whose name begins the same", async () => {
  const repo = await configured(
    "[worktree]\nports = ['api', 'api-docs']\n[run]\ndocs = 'echo $MUSTER_PORT_API_DOCS; tail -f /dev/null'",
  );
  const { id } = await checkedTask(repo, { "b.txt": "b\n" });
  const { url } = await repo.muster("run", "start", id, "docs");
  const { ports } = await repo.muster("task", "show", id);
  assert.equal(Number(new URL(url).port), ports["api-docs"]);
});
