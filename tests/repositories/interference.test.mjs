// The person, or their git, acts at the worst moment of a merge or a snapshot.

import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { test } from "node:test";
import { interceptGit } from "../support/intercept.mjs";
import { filesIn } from "./disk.mjs";
import { approved, begin, gitToConflict, repository, status, world } from "./support.mjs";

const before = interceptGit(world);
const BASE = { "a.txt": "old\n", "b.txt": "b\n" };
const WORK = { "a.txt": "new\n" };

async function approvedWithRelease(options) {
  const task = await approved(repository(BASE, options), WORK);
  task.project.git("branch", "release");
  return { ...task, start: task.project.git("rev-parse", "main") };
}

const notices = async ({ project, id }) => JSON.stringify(await project.muster("task", "timeline", id));

test("a switch while the merge waits for the index moves only the target", async () => {
  const { project, id, start } = await approvedWithRelease();
  project.write({ ".git/index.lock": "" });
  const hasRun = before(
    "worktree list",
    project,
    "git symbolic-ref HEAD refs/heads/release; rm .git/index.lock",
  );
  const { mergedCommit } = await project.muster("merge", id);
  assert.ok(hasRun());
  assert.equal(project.git("rev-parse", "main", "release"), `${mergedCommit}\n${start}`);
  assert.deepEqual([filesIn(project), status(project)], [BASE, ""]);
});

for (const [from, to, content] of [
  ["main", "release", "old\n"],
  ["release", "main", "new\n"],
]) {
  test(`a switch from ${from} to ${to} that ends as the merge begins leaves the files of ${to}`, async () => {
    const { project, id, start } = await approvedWithRelease();
    project.git("switch", "--quiet", from);
    const hasRun = before("update-ref -m", project, `git symbolic-ref HEAD refs/heads/${to}`);
    const { mergedCommit } = await project.muster("merge", id);
    assert.ok(hasRun());
    assert.equal(project.git("rev-parse", "main", "release"), `${mergedCommit}\n${start}`);
    assert.deepEqual([project.read("a.txt"), status(project)], [content, ""]);
  });
}

test("nobody can switch or commit while the files are written", async () => {
  const { project, id, start } = await approvedWithRelease();
  const attempts =
    "git switch release; git symbolic-ref HEAD refs/heads/release; git commit --allow-empty -m Mine";
  const hasRun = before("read-tree -m -u", project, attempts);
  const { mergedCommit } = await project.muster("merge", id);
  assert.ok(hasRun());
  const tips = project.git("rev-parse", "HEAD", "main^", "release", "ORIG_HEAD");
  assert.deepEqual([tips.split("\n"), status(project)], [[mergedCommit, start, start, start], ""]);
});

test("a target that is taken back at the last moment doesn't regain its commit", async () => {
  const { project, id, start } = await approvedWithRelease();
  project.commit("A slip", { "slip.txt": "" });
  project.git("switch", "--quiet", "release");
  before("update-ref -m", project, "git branch --force main main^");
  await project.muster("merge", id);
  assert.equal(project.git("rev-parse", "main^"), start);
});

test("an edit just before the files are written refuses the merge, and nothing changes", async () => {
  const { project, id, start } = await approvedWithRelease();
  before("read-tree -m -u", project, "echo mine >> a.txt");
  assert.equal((await project.refusal("merge", id)).code, "checkout_in_the_way");
  assert.deepEqual([project.git("rev-parse", "main"), project.read("a.txt")], [start, "old\nmine\n"]);
});

test("an edit that is saved while the files are written is kept beside them", async () => {
  const base = { ...BASE, ".gitattributes": "a.txt filter=saves\n" };
  const task = await approved(repository(base), { "a.txt": "new\n", "b.txt": "new\n" });
  task.project.git("config", "filter.saves.smudge", "echo mine >> b.txt; cat");
  await task.project.muster("merge", task.id);
  const kept = Object.entries(filesIn(task.project)).filter(([name]) => name.startsWith("b.txt"));
  assert.deepEqual(kept.map(([, content]) => content).sort(), ["b\nmine\n", "new\n"]);
  assert.match(await notices(task), /Your version is in .*b\.txt\.yours-/);
});

/** Each stops, and leaves a clean index. Both commits of `side` conflict with main. */
const OPERATIONS = {
  "cherry-pick of several commits": (project) => {
    gitToConflict(project, "cherry-pick", "main..side");
    project.commit("Resolved", { "b.txt": "resolved\n" });
    return "cherry-pick --quit";
  },
  "revert of several commits": (project) => {
    gitToConflict(project, "revert", "--no-edit", "side", "side^");
    project.commit("Resolved", { "b.txt": "resolved\n" });
    return "revert --quit";
  },
  revert: (project) => {
    project.git("revert", "--no-commit", "main");
    return "revert --abort";
  },
  am: (project) => {
    world.write({ "mail.patch": project.gitBytes("format-patch", "--stdout", "-1", "side") });
    assert.throws(
      () => project.git("am", `${world.path}/mail.patch`),
      /patch does not apply|already exists in index/,
    );
    return "am --abort";
  },
  bisection: (project) => {
    project.git("bisect", "start");
    project.git("switch", "--quiet", "--detach");
    return "bisect reset";
  },
};

for (const [name, start] of Object.entries(OPERATIONS)) {
  test(`a merge is refused in the middle of the user's ${name}`, async () => {
    const { project, id } = await approved(repository(BASE), WORK);
    project.git("switch", "--quiet", "--create", "side");
    for (const text of ["one\n", "two\n"]) project.commit("Theirs", { "b.txt": text });
    project.git("switch", "--quiet", "main");
    project.commit("Ours", { "b.txt": "ours\n" });
    const ending = start(project);
    const tip = project.git("rev-parse", "main");

    const { code, message } = await project.refusal("merge", id);
    assert.deepEqual(
      [code, project.git("rev-parse", "main"), project.read("a.txt")],
      ["git_busy", tip, "old\n"],
    );
    assert.match(message, /in the middle of/);
    project.git(...ending.split(" "));
    assert.ok((await project.muster("merge", id)).mergedCommit);
  });
}

const GC = "git gc --quiet --prune=now";
const added = async ({ project, id }) => (await project.hunks(id)).map((hunk) => hunk.added);

function assertSound(project) {
  project.git("fsck", "--strict");
  project.git("gc", "--quiet", "--prune=now");
}

function deleteObject(project, id) {
  project.write({ [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]: null });
}

/** Leaves the newest revision as version ef7a429 could: under a ref, and with a file's content collected. */
async function loseFromRevision({ project, worktree }, path) {
  await world.muster("stop");
  const lost = worktree.git("hash-object", path);
  const snapshots = project.git("fsck", "--dangling", "--no-reflogs").match(/(?<=dangling commit )\w+/g);
  for (const commit of snapshots) project.git("update-ref", `refs/muster/old/${commit}`, commit);
  const packs = `${project.path}/.git/objects/pack`;
  for (const name of readdirSync(packs)) rmSync(`${packs}/${name}`);
  deleteObject(project, lost);
}

for (const step of ["write-tree", "commit-tree", "pack-objects"]) {
  test(`a collection before a snapshot's ${step} breaks no ref`, async () => {
    const task = await begin(repository(BASE));
    const hasRun = before(step, task.project, GC);
    // After a new folder, the whole worktree is looked at.
    task.worktree.write({ ...WORK, "new/c.txt": "added\n" });
    assert.deepEqual(await added(task), ["new\n", "added\n"]);
    assert.ok(hasRun());
    assertSound(task.project);
  });
}

for (const step of ["commit-tree", "pack-objects", "update-ref -m", "read-tree -m -u"]) {
  test(`a collection before a merge's ${step} leaves the target whole`, async () => {
    const { project, id } = await approved(repository(BASE), WORK);
    project.commit("Meanwhile", { "b.txt": "more\n" });
    // Not all of gc, which would wait for the branch's lock.
    const hasRun = before(step, project, "git repack -adq; git prune");
    await project.muster("merge", id);
    assert.ok(hasRun());
    assert.deepEqual(filesIn(project), { "a.txt": "new\n", "b.txt": "more\n" });
    assertSound(project);
  });
}

test("a revision that is taken during a collection outlasts it", async () => {
  const task = await begin(repository(BASE), WORK);
  task.project.write({ ".git/gc.pid": "" });
  await task.project.hunks(task.id);
  // What a collection would delete that had found the reachable objects before the revision.
  deleteObject(task.project, task.worktree.git("hash-object", "a.txt"));
  task.project.write({ ".git/gc.pid": null });
  assertSound(task.project);
});

test("a revision that has lost a file gets it back from the worktree", async () => {
  const task = await begin(repository(BASE), WORK);
  task.worktree.git("add", "a.txt");
  await task.project.hunks(task.id);
  await loseFromRevision(task, "a.txt");
  assert.deepEqual(await added(task), ["new\n"]);
  assertSound(task.project);
});

test("a revision that has lost a file for good says so, and breaks git no longer", async () => {
  const task = await begin(repository(BASE), { ...WORK, "b.txt": "kept\n" });
  await task.project.hunks(task.id);
  await loseFromRevision(task, "a.txt");
  task.worktree.write({ "a.txt": "newer\n" });
  assert.deepEqual(await added(task), ["newer\n", "kept\n"]);
  assert.match(await notices(task), /Revision 1 has lost a\.txt/);
  assertSound(task.project);
});

test("a merge that panics is refused, and the queue goes on", async () => {
  const first = await approved(repository(BASE), WORK);
  const second = await approved(first.project, { "b.txt": "new\n" });
  // No git prints so short a record, and the engine counts on that.
  before("status --porcelain -z", world, "printf x; exit");
  assert.equal((await first.project.refusal("merge", first.id)).code, "internal_error");
  for (const { id } of [second, first]) assert.ok((await first.project.muster("merge", id)).mergedCommit);
});
