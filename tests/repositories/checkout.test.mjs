// A merge leaves everything of the user's as it was, or is refused with the name of the file in its way.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { changed, filesIn, lay, stored } from "./disk.mjs";
import { approved, begin, gitToConflict, repository, status, vacant } from "./support.mjs";

const BASE = {
  ".gitignore": "*.local\n",
  "edited.txt": "1\n2\n3\n4\n5\n",
  "folder/file": "in a folder\n",
  "removed.txt": "to go\n",
  "staged.txt": "staged\n",
  "unstaged.txt": "unstaged\n",
};
const WORK = {
  "added.txt": "the task's\n",
  "deep/added.txt": "the task's too\n",
  "edited.txt": "one\n2\n3\n4\n5\n",
  "folder/file": null,
  folder: "now a file\n",
  "removed.txt": null,
};

/** Work of every kind, on files that the task doesn't touch. */
function busy(checkout) {
  lay(checkout, { "staged.txt": "half done\n", "new.txt": "staged and new\n" });
  checkout.git("add", "staged.txt", "new.txt");
  lay(checkout, {
    "staged.txt": "more\n",
    "unstaged.txt": "mine\n",
    untracked: "mine\n",
    "my.local": "mine\n",
  });
  return checkout;
}

function everything(checkout) {
  const listing = status(checkout, "--porcelain=2", "--branch", "--ignored");
  return { files: filesIn(checkout), listing, stashes: checkout.git("stash", "list") };
}

async function assertMergeKeepsWork({ project, id }, checkout) {
  const [files, listing] = [filesIn(busy(checkout)), status(checkout, "--porcelain=2", "--ignored")];
  await project.muster("merge", id);
  assert.deepEqual(filesIn(checkout), changed(files, WORK));
  assert.equal(status(checkout, "--porcelain=2", "--ignored"), listing);
}

async function refusedMerge({ project, id, worktree }) {
  const before = [everything(project), filesIn(worktree), project.git("rev-parse", "main")];
  const refusal = await project.refusal("merge", id);
  assert.deepEqual([everything(project), filesIn(worktree), project.git("rev-parse", "main")], before);
  const { column, mergedCommit } = await project.muster("task", "show", id);
  assert.deepEqual({ column, mergedCommit }, { column: "approved", mergedCommit: null });
  return refusal;
}

test("staged, unstaged, untracked and ignored files all stay as they were", async () => {
  const task = await approved(repository(BASE), WORK);
  await assertMergeKeepsWork(task, task.project);
});

test("a target that is checked out in another worktree is updated there, as carefully", async () => {
  const task = await approved(repository(BASE), WORK);
  const other = vacant();
  task.project.git("switch", "--quiet", "--create", "elsewhere");
  task.project.git("worktree", "add", "--quiet", other.path, "main");
  const before = everything(busy(task.project));
  await assertMergeKeepsWork(task, other);
  assert.deepEqual(everything(task.project), before);
});

test("a target that isn't checked out moves, and no file does", async () => {
  const { project, id } = await approved(repository(BASE), WORK);
  project.git("switch", "--quiet", "--create", "elsewhere");
  lay(busy(project), { "edited.txt": "mine\n", "added.txt": "mine\n" });
  const before = everything(project);
  await project.muster("merge", id);
  assert.deepEqual(everything(project), before);
  assert.equal(stored(project, "edited.txt"), WORK["edited.txt"]);
});

const ignore = (pattern) => ({ ".gitignore": `${BASE[".gitignore"]}${pattern}\n` });
const EDIT = { "edited.txt": "1\n2\n3\n4\nfive\n" };
const OBSTACLES = [
  { what: "an unstaged edit", named: "edited.txt", files: EDIT },
  { what: "a staged edit", named: "edited.txt", files: EDIT, git: ["add", "edited.txt"] },
  {
    what: "an edit under autoStash",
    named: "edited.txt",
    files: EDIT,
    git: ["config", "merge.autoStash", "true"],
  },
  {
    what: "a hidden edit",
    named: "edited.txt",
    files: EDIT,
    git: ["update-index", "--assume-unchanged", "edited.txt"],
  },
  {
    what: "a skipped edit",
    named: "edited.txt",
    files: EDIT,
    git: ["update-index", "--skip-worktree", "edited.txt"],
  },
  { what: "a deletion", named: "edited.txt", files: { "edited.txt": null } },
  { what: "an edit of a file that goes", named: "removed.txt", files: { "removed.txt": "mine\n" } },
  { what: "an untracked file", named: "added.txt", files: { "added.txt": "mine\n" } },
  { what: "an ignored file", named: "added.txt", files: { "added.txt": "mine\n", ...ignore("added.txt") } },
  {
    what: "an ignored file where a folder comes",
    named: "deep",
    files: { deep: "mine\n", ...ignore("deep") },
  },
  {
    what: "a staged file where a folder comes",
    named: "deep",
    files: { deep: "mine\n" },
    git: ["add", "deep"],
  },
  { what: "an ignored file in a folder that goes", named: "folder", files: { "folder/my.local": "mine\n" } },
  {
    what: "a staged file in a folder that goes",
    named: "folder",
    files: { "folder/new": "mine\n" },
    git: ["add", "folder"],
  },
];

for (const { what, named, files, git } of OBSTACLES) {
  test(`${what} in the way refuses the merge by name, and nothing changes`, async () => {
    const task = await approved(repository(BASE), WORK);
    lay(busy(task.project), files);
    if (git) task.project.git(...git);
    const { code, message } = await refusedMerge(task);
    assert.equal(code, "checkout_in_the_way", message);
    assert.ok(message.includes(named), message);
  });
}

test("a refused merge goes through once the way is clear", async () => {
  const task = await approved(repository(BASE), WORK);
  lay(task.project, { "added.txt": "mine\n" });
  await refusedMerge(task);
  lay(task.project, { "added.txt": null });
  await assertMergeKeepsWork(task, task.project);
});

test("a target that has moved keeps its own changes", async () => {
  const { project, id } = await approved(repository(BASE), WORK);
  project.commit("Meanwhile", EDIT);
  await project.muster("merge", id);
  assert.deepEqual(filesIn(project), changed(BASE, { ...WORK, "edited.txt": "one\n2\n3\n4\nfive\n" }));
});

test("a conflict names its files, and nothing changes", async () => {
  const task = await approved(repository(BASE), WORK);
  task.project.commit("Meanwhile", { "edited.txt": "uno\n2\n3\n4\n5\n", "removed.txt": "still needed\n" });
  busy(task.project);
  const { code, message } = await refusedMerge(task);
  assert.equal(code, "merge_conflict");
  assert.match(message, /edited\.txt.*removed\.txt/s);
});

for (const command of ["rebase", "merge", "cherry-pick"]) {
  test(`a target in the middle of the user's ${command} isn't moved`, async () => {
    const task = await approved(repository(BASE), WORK);
    const { project } = task;
    project.git("switch", "--quiet", "--create", "side");
    project.commit("Theirs", { "staged.txt": "theirs\n" });
    project.git("switch", "--quiet", "main");
    project.commit("Ours", { "staged.txt": "ours\n" });
    gitToConflict(project, command, "side");
    assert.equal((await refusedMerge(task)).code, "git_busy");
  });
}

test("the merge is the user's commit, and signed if their settings say so", async () => {
  const key = vacant().path;
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const config = { "commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key };
  const { project, id } = await approved(repository(BASE, { config }), WORK);
  await project.muster("merge", id, "-m", "Tidy up");

  const commit = project.git("cat-file", "commit", "main");
  assert.match(commit, /^author Test User <test@example.com> .*\ncommitter Test User <test@example.com> /m);
  assert.match(commit, /-----END SSH SIGNATURE-----\n\nTidy up$/);
});

test("a path stays marked as protected while the checkout is on a branch from before muster.toml", async () => {
  const project = repository({ "auth/a.txt": "a\n" });
  project.git("branch", "old");
  project.commit("Protect", { "muster.toml": 'review.protected = ["./auth"]\n' });
  const { id } = await begin(project, { "auth/a.txt": "b\n" });
  project.git("switch", "--quiet", "old");
  assert.equal((await project.muster("diff", id)).files[0].protected, true);
});
