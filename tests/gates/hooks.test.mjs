// What a commit hook sees in a merge, against what it sees in a plain `git commit`.

import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { approvedTask, gatedWorld, outputOf, refusedMerge, script } from "../support/gates.mjs";
import { needs } from "../support/prerequisites.mjs";
import { createWorld, projectRoot } from "../support/world.mjs";

const { world, newProject } = gatedWorld();

test("a hook sees the change, identity, hooks folder and character set of a plain commit", async () => {
  const repo = await newProject();
  world.write({ "home/work.gitconfig": "[user]\nname = Zoë\nemail = zoe@work.example\n" });
  repo.git("config", "--global", `includeIf.gitdir:${repo.path}/.git.path`, "~/work.gitconfig");
  script(repo, ".git/hooks/helper", "echo Helped");
  const report = `{
    echo "$0 $* $GIT_INDEX_FILE $GIT_AUTHOR_NAME <$GIT_AUTHOR_EMAIL>"
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    git diff --cached --name-status
    git config user.email
    "$(git rev-parse --git-dir)/hooks/helper"
    printf é | wc -m
  } >> "$1"`;
  script(repo, ".git/hooks/prepare-commit-msg", report);
  script(repo, ".git/hooks/commit-msg", report);
  repo.commit("Work", { "b.txt": "b\n" });
  const plain = repo.git("log", "-1", "--format=%B");
  assert.match(plain, /Zoë <zoe@work.example>\nA\tb.txt\nzoe@work.example\nHelped\n *1\n/);
  repo.git("reset", "--hard", "HEAD^");

  const { id } = await approvedTask(repo, { "b.txt": "b\n" });
  await repo.muster("merge", id, "-m", "Work");
  assert.equal(repo.git("log", "-1", "--format=%B"), plain);
});

test("a hook that finds the project from its own path judges the change, wherever it is kept", async () => {
  const lint = "! git diff --cached | grep TODO";
  const fromOwnPath = `cd "$(dirname "$(readlink -f "$0")")/.." && ${lint}`;
  const layouts = [
    (repo) => repo.git("config", "core.hooksPath", "hooks"),
    (repo) => repo.git("config", "core.hooksPath", join(repo.path, "hooks")),
    (repo) => symlinkSync("../../hooks/pre-commit", join(repo.path, ".git/hooks/pre-commit")),
    (repo) => {
      script(world, "shared-hooks/pre-commit", lint);
      repo.git("config", "core.hooksPath", "../shared-hooks");
    },
  ];
  for (const install of layouts) {
    const repo = await newProject();
    script(repo, "hooks/pre-commit", fromOwnPath);
    repo.commit("Hook");
    install(repo);
    const { id } = await approvedTask(repo, { "b.txt": "TODO\n", "hooks/pre-commit": null });
    await refusedMerge(repo, id, "hook_failed");
    assert.match(await outputOf(repo, id, "pre-commit"), /^\+TODO$/m, String(install));
  }
});

test("a task's edit of a hook lands, and the checks see it", async () => {
  const repo = await newProject({
    "muster.toml": "checks.test = 'grep -q Edited hooks/pre-commit && test -f .git'",
  });
  await repo.muster("project", "trust");
  script(repo, "hooks/pre-commit", "git diff --quiet");
  repo.commit("Hook");
  repo.git("config", "core.hooksPath", "hooks");
  const { id } = await approvedTask(repo, { "hooks/pre-commit": "#!/bin/sh\n# Edited\n" });
  await repo.muster("merge", id);
  assert.match(repo.read("hooks/pre-commit"), /Edited/);
});

test("a new file that a hook stages comes back for review, and one that it only writes does not", async () => {
  const repo = await newProject();
  script(repo, ".git/hooks/pre-commit", "wc -l < b.txt > b.count; git add b.count; touch scratch");
  const { id } = await approvedTask(repo, { "b.txt": "b\n" });
  await refusedMerge(repo, id, "hook_changed_files");
  assert.deepEqual(
    (await repo.hunks(id)).map(({ path }) => path),
    ["b.count", "b.txt"],
  );

  await repo.muster("review", "approve", id);
  await repo.muster("merge", id);
  assert.deepEqual([repo.read("b.count").trim(), repo.exists("scratch")], ["1", false]);
});

test("pre-push gets the person's character set", async () => {
  const repo = await newProject();
  world.git("init", "--quiet", "--bare", "remote.git");
  repo.git("remote", "add", "origin", join(world.path, "remote.git"));
  script(repo, ".git/hooks/pre-push", "printf é | wc -m > .git/characters");
  await repo.muster("remote", "push");
  assert.equal(repo.read(".git/characters").trim(), "1");
});

// The first can turn such hooks off only by name.
for (const version of ["2.54.0", "2.56.0"]) {
  const programs = join(projectRoot, `target/tools/git-${version}/bin`);
  const { skip } = needs(
    existsSync(programs),
    `git ${version}`,
    "Install micromamba, and run `scripts/test gates`.",
  );

  test(`git ${version}: a hook in the settings judges a merge, and Muster's git runs none`, {
    skip,
  }, async (t) => {
    const world = createWorld(t);
    world.env.PATH = `${programs}:${world.env.PATH}`;
    const repo = await world.project();
    const hook = (name, command, ...events) => {
      repo.git("config", `hook.${name}.command`, command);
      for (const event of events) repo.git("config", "--add", `hook.${name}.event`, event);
    };
    hook("lint", "! git diff --cached | grep token=", "pre-commit");
    hook("spy", `touch '${world.path}/ran'; true`, "post-index-change", "reference-transaction");

    const bad = await approvedTask(repo, { "b.txt": "token=\n" });
    await refusedMerge(repo, bad.id, "hook_failed");
    assert.match(await outputOf(repo, bad.id, "pre-commit"), /\+token=/);
    await repo.muster("merge", (await approvedTask(repo, { "c.txt": "c\n" })).id);
    assert.ok(!world.exists("ran"));
    repo.git("branch", "by-hand");
    assert.ok(world.exists("ran"));
  });
}
