import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, atRest, checkedTask, gatedWorld, jobsOf, refusedMerge } from "../support/gates.mjs";

const { world, newProject, configured } = gatedWorld();

test("no command runs before it is trusted, and trusting runs what waited", async () => {
  const repo = await newProject({ "muster.toml": "worktree.setup = 'echo set'\nchecks.test = 'true'" });
  const { id, card } = await checkedTask(repo, { "b.txt": "b\n" });
  assert.deepEqual([card.setup.state, card.checks.state], ["untrusted", "untrusted"]);
  await repo.muster("review", "approve", id);
  await refusedMerge(repo, id, "untrusted");
  assert.deepEqual(await jobsOf(repo, id), []);
  assert.match(
    (await repo.run("project", "add")).stdout,
    /worktree.setup = echo set\n {2}checks.test = true/,
  );

  await repo.muster("project", "add", "--trust");
  const { setup, checks } = await atRest(world, repo, id);
  assert.deepEqual([setup.state, checks.state], ["passed", "passed"]);
  assert.ok((await repo.muster("merge", id)).mergedCommit);
});

test("a changed command needs trust again, and a changed comment doesn't", async () => {
  const repo = await configured("checks.test = 'true'");
  const { id } = await checkedTask(repo, { "b.txt": "b\n" });
  repo.write({ "muster.toml": "\ufeff# Why\r\nchecks.test = 'true'\r\n" });
  assert.equal((await repo.muster("check", id, "--wait")).checks.state, "passed");
  repo.write({ "muster.toml": "checks.test = 'true; true'" });
  assert.equal((await repo.refusal("check", id)).code, "untrusted");

  await repo.muster("config", "set", "checks.lint", "true");
  assert.equal((await repo.refusal("check", id)).code, "untrusted", "an edit must not trust the rest");
});

test("a task can't change which checks run", async () => {
  const repo = await configured("checks.test = 'test ! -e broken'");
  for (const config of ["checks.test = 'true'", null]) {
    const { id, card } = await approvedTask(repo, { broken: "", "muster.toml": config });
    assert.equal(card.checks.state, "failed");
    await refusedMerge(repo, id, "checks_failed");
    assert.deepEqual(
      new Set((await jobsOf(repo, id)).map((job) => job.command)),
      new Set(["test ! -e broken"]),
    );
  }
});

test("a misspelt key or a syntax error names its line, and never means no checks", async () => {
  const repo = await configured("checks.test = 'false'");
  const mistakes = [
    ["# Ours\n[chekcs]\ntest = 'false'\n", /line 2.*chekcs/],
    ["[checks]\n\ntest = npm test\n", /line 3.*test = npm test/],
    [Buffer.from("\ufeff[checks]\ntest = 'false'", "utf16le"), /not UTF-8/],
  ];
  for (const [text, cause] of mistakes) {
    repo.write({ "muster.toml": text });
    const { id, card } = await approvedTask(repo, { "b.txt": "b\n" });
    assert.equal(card.checks.state, "failed");
    assert.match((await refusedMerge(repo, id, "bad_config")).message, cause);
    assert.match((await repo.refusal("config", "set", "target", "main")).message, cause);
    assert.deepEqual(repo.bytes("muster.toml"), Buffer.from(text));
  }
});

test("changing settings keeps the file's comments, and refuses a bad value whole", async () => {
  const repo = await configured("# Ours\n[checks]\ntest = 'make'  # slow\nold = 'x'\n");
  await repo.muster("config", "set", "checks.test", "make test");
  await repo.muster("config", "unset", "checks.old");
  await repo.muster("config", "set", "worktree.ports", "web", "api");
  const saved = await repo.muster("config", "set", "review.auto_merge", "true");
  const text = `# Ours\n[checks]\ntest = "make test"  # slow\n\n[worktree]\nports = ["web", "api"]\n\n[review]\nauto_merge = true\n`;
  assert.equal(repo.read("muster.toml"), text);
  assert.equal(saved.untrusted, null);

  const bad = [
    ["review.automerge", "true"],
    ["limits.checks_at_once", "0"],
    ["worktree.copy", "../x"],
    ["target", "nope"],
  ];
  for (const words of bad) await repo.refusal("config", "set", ...words);
  const stale = { config: {}, version: "0" };
  await assert.rejects(
    world.api("PUT", `/api/projects/${repo.project.id}/settings`, stale),
    /stale_settings/,
  );
  assert.equal(repo.read("muster.toml"), text);
});

test("adding a project suggests commands, and writes nothing until asked", async () => {
  const repo = await newProject({ "package.json": '{"scripts": {"test": "node -v"}}' });
  assert.match((await repo.run("project", "add")).stdout, /checks.test = npm run test/);
  assert.equal(repo.git("status", "--porcelain"), "");
  await repo.muster("config", "suggest", "--write");
  assert.equal((await checkedTask(repo, { "b.txt": "b\n" })).card.checks.state, "passed");
});

test("a checkout on a branch from before muster.toml doesn't switch the target's checks off", async () => {
  const repo = await configured("checks.test = 'test ! -e broken'");
  repo.git("switch", "--quiet", "--orphan", "old");
  const { id, card } = await approvedTask(repo, { broken: "" });
  assert.equal(card.checks.state, "failed");
  await refusedMerge(repo, id, "checks_failed");
});

test("an untrusted file merges and copies nothing by itself, and its checks stay trusted", async () => {
  const repo = await configured("checks.test = 'true'\n", { ".gitignore": ".env\n" });
  const loose = "checks.test = 'true'\nreview.auto_merge = true\nworktree.copy = ['.env']\n";
  repo.commit("From a colleague", { "muster.toml": loose });
  repo.write({ ".env": "KEY=1\n" });
  const { id, card, worktree } = await approvedTask(repo, { "b.txt": "b\n" });
  assert.deepEqual([card.checks.state, worktree.exists(".env")], ["passed", false]);
  assert.equal((await atRest(world, repo, id)).mergedCommit, null);
  assert.match((await repo.run("task", "timeline", id)).stdout, /review.auto_merge, worktree.copy/);
  assert.match((await repo.run("config", "show")).stdout, /trust it:\n {2}review.auto_merge = true/);

  await repo.muster("project", "trust");
  assert.equal(worktree.read(".env"), "KEY=1\n");
  const second = await approvedTask(repo, { "c.txt": "c\n" });
  assert.ok((await atRest(world, repo, second.id)).mergedCommit);
});

test("auto_merge that the person has turned off is not trusted when it comes back", async () => {
  const repo = await configured("review.auto_merge = true\n");
  await repo.muster("config", "set", "review.auto_merge", "false");
  repo.write({ "muster.toml": "review.auto_merge = true\n" });
  assert.notEqual((await repo.muster("config", "show")).untrusted, null);
});
