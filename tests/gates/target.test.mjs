// The setup and the checks on the target, with no task, and suggestions that are tried there.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { checkedTask, gatedWorld, latch, quoted } from "../support/gates.mjs";
import { assertHas } from "../support/tasks.mjs";

const { world, newProject, configured } = gatedWorld();

const route = (repo, path) => `/api/projects/${repo.project.id}${path}`;
const states = ({ jobs }) => jobs.map(({ name, state }) => `${name} ${state}`);
const last = (repo) => repo.muster("project", "check", "--last");
const withScripts = (scripts, more) => ({ "package.json": JSON.stringify({ scripts, ...more }) });

test("the target is checked as it is committed, and neither the checkout nor the board changes", async () => {
  const config = "worktree.setup = 'echo ready > made'\nchecks.test = 'cat made a.txt; echo x > a.txt'";
  const repo = await configured(config, { "a.txt": "committed\n" });
  repo.write({ "a.txt": "uncommitted\n" });

  const check = await repo.muster("project", "check");
  assertHas(check, { state: "passed", target: "main", commit: repo.git("rev-parse", "main") });
  assert.deepEqual(states(check), ["setup passed", "test passed"]);
  assert.equal(check.output[check.jobs[1].id], "ready\ncommitted\n");
  assert.deepEqual(check.unignored, ["made"]);
  assert.equal(repo.git("status", "--porcelain"), " M a.txt");
  assert.deepEqual((await repo.muster("task", "list")).tasks, []);

  assert.equal((await last(repo)).stale, false);
  await repo.muster("config", "set", "checks.test", "true");
  assert.equal((await last(repo)).stale, true);
});

test("a failure exits with 1, and every check still runs", async () => {
  const repo = await configured("[checks]\nlint = 'echo untidy; exit 3'\ntest = 'true'");
  const { status, stdout, stderr } = await repo.run("project", "check");
  assert.equal(status, 1);
  assert.match(stdout, /untidy.*On main at \w{7}: failed/s);
  assert.match(stderr, /the lint check failed \(exit code 3\).*untouched code/s);
  assert.equal((await repo.refusal("project", "check")).code, "checks_failed");
  assert.deepEqual(states(await last(repo)), ["lint failed", "test passed"]);
});

test("nothing runs without the person's say", async () => {
  const untrusted = await newProject({ "muster.toml": "checks.test = 'true'" });
  assert.equal((await untrusted.refusal("project", "check")).code, "untrusted");
  assert.equal((await untrusted.refusal("project", "check", "--suggested")).code, "no_suggestion");

  const repo = await newProject({ Makefile: "test:\n\ttrue\n" });
  assert.equal((await repo.refusal("project", "check")).code, "no_checks");
  const { suggestion } = await repo.muster("config", "suggest");
  repo.commit("Add a rule", { Makefile: "test:\n\ttrue\nlint:\n\ttrue\n" });
  await assert.rejects(world.api("POST", route(repo, "/check"), { suggestion }), /stale_settings/);
  await assert.rejects(world.api("POST", route(repo, "/check/save")), /have been tried/);

  const { url } = await world.connection();
  const { token } = await world.api("POST", route(repo, "/mcp-tokens"), {});
  await assert.rejects(world.api("POST", route(repo, "/check"), {}, { url, token }), /not_permitted/);
  for (const project of [untrusted, repo]) {
    assert.deepEqual(await world.api("GET", route(project, "/check")), { check: null });
  }
});

test("a suggestion is untried until it has run, and only what passed is saved", async () => {
  const repo = await newProject(withScripts({ test: "exit 0", lint: "exit 1" }));
  assert.match((await repo.run("config", "suggest")).stdout, /untried/);

  assert.equal((await repo.refusal("project", "check", "--suggested")).code, "checks_failed");
  assert.equal(repo.exists("muster.toml"), false);
  assert.match((await repo.run("config", "suggest")).stdout, /tried on main.*test passed.*lint failed/s);

  const { stdout } = await repo.run("config", "suggest", "--write");
  assert.match(stdout, /lint failed, and is left out.*muster config set checks.lint 'npm run lint'/);
  assertHas(await repo.muster("config", "show"), { untrusted: null, suggested: null });
  assert.equal(repo.read("muster.toml"), '[checks]\ntest = "npm run test"\n');
  assert.equal((await checkedTask(repo, { "b.txt": "b\n" })).card.checks.state, "passed");
});

test("what an earlier try left in the worktree doesn't make a suggestion pass", async () => {
  const files = { ".gitignore": "built\n", ...withScripts({ test: "test -e built || ! touch built" }) };
  const repo = await newProject(files);
  for (const _ of ["first", "second"]) {
    assert.equal((await repo.refusal("project", "check", "--suggested", "--save")).code, "checks_failed");
  }
  assert.match((await repo.refusal("config", "suggest", "--write")).message, /none of .* passed/);
  assert.equal(repo.exists("muster.toml"), false);

  repo.commit("Mend the test", withScripts({ test: "true" }));
  await repo.muster("project", "check", "--suggested", "--save");
  assert.deepEqual((await repo.muster("config", "show")).config.checks, { test: "npm run test" });
});

test("a suggestion neither uses nor trusts a change to the sandbox that the person hasn't trusted", async () => {
  const repo = await newProject({ "muster.toml": "sandbox.enabled = false", Makefile: "test:\n\ttrue\n" });
  assert.match((await repo.refusal("project", "check", "--suggested")).message, /project trust/);
  await repo.muster("project", "trust");
  assert.equal((await repo.muster("project", "check", "--suggested")).state, "passed");
});

test("a lockfile that only the checkout has is not relied on", async () => {
  const repo = await newProject({
    ".gitignore": "package-lock.json\n",
    ...withScripts({}, { dependencies: {} }),
  });
  repo.write({ "package-lock.json": "{}" });
  const { suggested } = await repo.muster("config", "suggest");
  assert.equal(suggested.worktree.setup, "npm install --no-package-lock");
});

test("output shows while it runs, asking twice runs it once, and Stop ends it", async (t) => {
  const held = await latch(t);
  const repo = await configured(`[checks]\nslow = ${quoted(`echo begun; ${held.command}`)}\nnext = 'true'`);
  const cli = world.spawn(world.bin, ["project", "check"], { cwd: repo.path });
  const [running, exit] = [await held.next(), once(cli, "exit")];
  let printed = "";
  for await (const chunk of cli.stdout.iterator({ destroyOnReturn: false })) {
    printed += chunk;
    if (printed.includes("\n  begun\n")) break;
  }

  const { check } = await world.api("POST", route(repo, "/check"), {});
  assert.deepEqual(states(check), ["slow running"]);
  assert.equal((await repo.refusal("project", "remove", repo.project.name)).code, "project_busy");
  const stopped = await repo.muster("project", "check", "--stop");
  assert.deepEqual([stopped.id, stopped.state, states(stopped)], [check.id, "stopped", ["slow stopped"]]);
  await running.ended;
  assert.deepEqual(await exit, [1, null]);
});

test("a run that the engine's death cut short shows as stopped, and can be run again", async (t) => {
  const held = await latch(t);
  const repo = await configured(`checks.slow = ${quoted(held.command)}`);
  await world.api("POST", route(repo, "/check"), {});
  await held.next();
  await world.crash();
  const cut = await last(repo);
  assert.deepEqual([cut.state, states(cut)], ["stopped", ["slow stopped"]]);

  const again = repo.muster("project", "check");
  (await held.next()).release();
  assert.equal((await again).state, "passed");
});
