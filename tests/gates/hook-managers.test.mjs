// The real husky, lint-staged, lefthook and pre-commit. A merge must end as a plain `git commit` of its change does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { approvedTask, gatedWorld, outputOf, refusedMerge } from "../support/gates.mjs";
import { projectRoot } from "../support/world.mjs";

const PROGRAMS = ["tests/gates/tools/node_modules/.bin", "target/tools/pre-commit/bin"];
const { world, newProject, configured } = gatedWorld();
world.env.PATH = [world.env.PATH, ...PROGRAMS.map((folder) => join(projectRoot, folder))].join(":");

/** The old file would fail too, so a hook that is given more than the staged files is caught. */
const FILES = { "old.txt": "TODO\n", "lint.sh": '! grep -H TODO "$@"\n' };
const HUSKY = {
  ".husky/pre-commit": "lint-staged\n",
  "package.json": JSON.stringify({ "lint-staged": { "*.txt": "sh lint.sh" } }),
};
const MANAGERS = {
  "husky with lint-staged": [["husky"], HUSKY],
  lefthook: [
    ["lefthook", "install"],
    { "lefthook.yml": 'pre-commit:\n  jobs:\n    - glob: "*.txt"\n      run: sh lint.sh {staged_files}\n' },
  ],
  "pre-commit": [
    ["pre-commit", "install"],
    {
      ".pre-commit-config.yaml": JSON.stringify({
        repos: [
          {
            repo: "local",
            hooks: [{ id: "lint", name: "lint", language: "system", entry: "sh lint.sh", files: "txt$" }],
          },
        ],
      }),
    },
  ],
};

function install(repo, [program, ...args]) {
  execFileSync(program, args, { cwd: repo.path, env: repo.env, stdio: "pipe" });
}

async function assertRefused(repo, change) {
  const { id } = await approvedTask(repo, change);
  await refusedMerge(repo, id, "hook_failed");
  assert.match(await outputOf(repo, id, "pre-commit"), /bad\.txt:TODO/);
}

for (const [name, [command, files]] of Object.entries(MANAGERS)) {
  test(`${name} stops the merge that it would stop as a commit, and no other`, async () => {
    const repo = await newProject({ ...FILES, ...files });
    install(repo, command);
    assert.throws(() => repo.commit("Bad", { "bad.txt": "TODO\n" }), /bad\.txt:TODO/);
    repo.git("reset", "--hard");

    await assertRefused(repo, { "bad.txt": "TODO\n" });
    const { id } = await approvedTask(repo, { "good.txt": "Done\n" });
    await repo.muster("merge", id);
    assert.deepEqual(
      [repo.read("good.txt"), repo.git("status", "--porcelain"), repo.git("stash", "list")],
      ["Done\n", "", ""],
    );
  });
}

test("husky holds with no sandbox, on an older branch, and when the task empties its script", async () => {
  const repo = await configured("sandbox.enabled = false", FILES);
  repo.git("branch", "older");
  repo.commit("Add husky", HUSKY);
  install(repo, ["husky"]);
  repo.git("checkout", "--quiet", "older");
  await assertRefused(repo, { "bad.txt": "TODO\n", ".husky/pre-commit": "true\n" });
});

test("what lint-staged formats is a new revision to review", async () => {
  const repo = await newProject({ ...HUSKY, "lint.sh": 'for file; do echo Tidy > "$file"; done\n' });
  install(repo, ["husky"]);
  const { id, worktree } = await approvedTask(repo, { "a.txt": "Untidy\n" });
  await refusedMerge(repo, id, "hook_changed_files");
  assert.equal(worktree.read("a.txt"), "Tidy\n");
});
