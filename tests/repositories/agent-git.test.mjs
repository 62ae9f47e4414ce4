// What an agent does with git in its worktree must not change what is reviewed or merged.

import assert from "node:assert/strict";
import { test } from "node:test";
import { filesIn, lay } from "./disk.mjs";
import {
  approved,
  begin,
  decide,
  finish,
  gitToConflict,
  keptCopies,
  repository,
  status,
  TWO_EDITS,
  warnings,
} from "./support.mjs";

const beginTwoEdits = () => begin(repository(TWO_EDITS.base), TWO_EDITS.work);

const HABITS = {
  commits(worktree) {
    worktree.commit("Work");
  },
  "commits and amends"(worktree) {
    worktree.commit("Work", { "a.txt": "first try\n", "scratch.txt": "notes\n" });
    worktree.write({ ...TWO_EDITS.work, "scratch.txt": null });
    worktree.git("commit", "--quiet", "--all", "--amend", "--no-edit");
  },
  "switches to a new branch"(worktree) {
    worktree.git("switch", "--quiet", "--create", "its-own");
    worktree.commit("Work");
  },
  "detaches HEAD"(worktree) {
    worktree.git("switch", "--quiet", "--detach");
    worktree.commit("Work");
  },
  "switches to a branch with no commit"(worktree) {
    worktree.git("checkout", "--quiet", "--orphan", "fresh");
  },
  "renames its branch"(worktree) {
    worktree.git("branch", "--move", "better-name");
  },
  "marks its edit as unchanged"(worktree) {
    worktree.git("update-index", "--assume-unchanged", "a.txt");
  },
  "marks its edit as skipped"(worktree) {
    worktree.git("update-index", "--skip-worktree", "a.txt");
  },
  "points its .git file at another repository"(worktree) {
    worktree.write({ ".git": `gitdir: ${repository({ other: "other\n" }).path}/.git\n` });
  },
  "replaces its .git file with a new repository"(worktree) {
    worktree.write({ ".git": null });
    worktree.git("init", "--quiet");
  },
};

for (const [habit, act] of Object.entries(HABITS)) {
  test(`an agent that ${habit} is reviewed and merged like any other`, async () => {
    const task = await beginTwoEdits();
    act(task.worktree);
    await finish(task, TWO_EDITS);
  });
}

test("an agent that switches to the target branch doesn't stand in the way of its own merge", async () => {
  const { project, id, worktree } = await beginTwoEdits();
  project.git("switch", "--quiet", "--create", "elsewhere");
  worktree.git("switch", "--quiet", "main");
  await project.muster("task", "complete", id);
  await project.muster("review", "approve", id);
  await project.muster("merge", id);
  project.git("switch", "--quiet", "main");
  assert.deepEqual(filesIn(project), TWO_EDITS.work);
});

test("a diff leaves the agent's index and branch alone", async () => {
  const { project, id, worktree } = await beginTwoEdits();
  worktree.git("add", "a.txt");
  lay(worktree, { "a.txt": "unstaged\n", "b.txt": "untracked\n" });
  const before = status(worktree, "--porcelain=2", "--branch");
  assert.equal((await project.hunks(id)).length, 2);
  assert.equal(status(worktree, "--porcelain=2", "--branch"), before);
});

test("a rejected hunk that the agent had committed doesn't come back with git reset", async () => {
  const task = await beginTwoEdits();
  task.worktree.commit("Work");
  await task.project.muster("task", "complete", task.id);
  await decide(task, TWO_EDITS.hunks);
  await task.project.muster("review", "request-changes", task.id);
  task.worktree.git("checkout", "--", "a.txt");
  task.worktree.git("reset", "--quiet", "--hard");
  assert.deepEqual(filesIn(task.worktree), TWO_EDITS.result);
});

for (const command of ["rebase", "merge"]) {
  test(`after the agent's ${command}, upstream's changes stay out of the diff and decisions carry`, async () => {
    const project = repository({ "a.txt": "top\n\none\ntwo\nthree\n" });
    const task = await begin(project, { "a.txt": "top\n\nONE\ntwo\nTHREE\n" });
    task.worktree.commit("Work");
    await decide(task, ["reject a.txt:3", "accept a.txt:5"]);

    project.commit("Upstream", { "a.txt": "new\ntop\n\none\ntwo\nthree\n", "upstream.txt": "theirs\n" });
    task.worktree.git(command, "--quiet", "main");
    assert.deepEqual(
      (await project.hunks(task.id)).map((hunk) => hunk.decision),
      ["rejected", "accepted"],
    );
    await finish(task, {
      hunks: ["reject a.txt:4", "accept a.txt:6"],
      result: { "a.txt": "new\ntop\n\none\ntwo\nTHREE\n" },
    });
  });
}

test("a verdict in the middle of the agent's rebase is refused, and the rebase can go on", async () => {
  const task = await beginTwoEdits();
  const { project, id, worktree } = task;
  worktree.commit("Work");
  project.commit("Upstream", { "a.txt": "uno\ntwo\nthree\n" });
  gitToConflict(worktree, "rebase", "main");
  await project.muster("task", "complete", id);
  await project.muster("hunk", "reject", id, (await project.hunks(id))[0].id);

  assert.match((await project.refusal("review", "request-changes", id)).message, /rebase/);
  worktree.git("rebase", "--abort");
  assert.deepEqual(filesIn(worktree), TWO_EDITS.work);
});

test("a commit that the user amends after a task began isn't taken for the task's work", async () => {
  const project = repository(TWO_EDITS.base);
  project.commit("Mine", { "mine.txt": "typo\n" });
  const task = await begin(project, TWO_EDITS.work);
  project.write({ "mine.txt": "mended\n" });
  project.git("commit", "--quiet", "--all", "--amend", "--no-edit");

  await project.muster("task", "complete", task.id);
  await decide(task, TWO_EDITS.hunks);
  await project.muster("review", "approve", task.id);
  await project.muster("merge", task.id);
  assert.deepEqual(filesIn(project), { ...TWO_EDITS.result, "mine.txt": "mended\n" });
});

for (const [name, commits] of [
  ["fresh", false],
  ["committed", true],
]) {
  const scaffolded = async () => {
    const task = await begin(repository(TWO_EDITS.base), { ...TWO_EDITS.work, [`app/${name}.js`]: "new\n" });
    task.worktree.at("app").git("init", "--quiet");
    if (commits) {
      task.worktree.at("app").commit("Scaffold");
      task.worktree.commit("Add everything, which makes it a link to nowhere");
    }
    assert.deepEqual(await warnings(task), ["nestedRepository app"]);
    await task.project.muster("task", "complete", task.id);
    assert.equal((await task.project.refusal("review", "approve", task.id)).code, "nested_repository");
    return task;
  };

  test(`a ${name} repository in a subfolder stays out of a merge only by force, and is kept`, async () => {
    const { project, id } = await scaffolded();
    await project.muster("review", "approve", id, "--force");
    await project.muster("merge", id);
    assert.equal(project.git("ls-tree", "--name-only", "main"), "a.txt");
    assert.deepEqual(keptCopies(`${name}.js`), ["new\n"]);
  });

  test(`a ${name} repository in a subfolder merges as files once it is included`, async () => {
    const task = await scaffolded();
    const { project, id } = task;
    await project.muster("task", "include", id, "app");
    assert.deepEqual(await warnings(task), []);
    await project.muster("review", "approve", id);
    await project.muster("merge", id);
    assert.equal(project.git("show", `main:app/${name}.js`), "new");
  });
}

test("a repository that is made after the approval stops the merge", async () => {
  const { project, id, worktree } = await approved(repository(TWO_EDITS.base), TWO_EDITS.work);
  worktree.git("init", "--quiet", "late");
  worktree.write({ "late/a.js": "new\n" });
  assert.equal((await project.refusal("merge", id)).code, "nested_repository");
});

test("git init in a folder that is already tracked hides none of its changes", async () => {
  const task = await begin(repository({ "src/a": "a\n" }), {
    "src/a": "A\n",
    "src/b": "b\n",
    "src/c": "c\n",
  });
  task.worktree.at("src").git("init", "--quiet");
  await finish(task, {
    hunks: ["reject src/a:1", "accept src/b", "reject src/c"],
    result: { "src/b": "b\n" },
  });
});
