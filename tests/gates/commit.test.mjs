// The commit itself: hooks, signing, and the user's checkout around it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import {
  approvedTask,
  atRest,
  checkedTask,
  gatedWorld,
  latch,
  outputOf,
  refusedMerge,
  script,
} from "../support/gates.mjs";
import { decide, decisions, numbered } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const { world, newProject, configured } = gatedWorld();

test("hooks see the change staged, can refuse it, and can add to the message", async () => {
  const repo = await newProject();
  script(repo, ".git/hooks/pre-commit", "git diff --cached --name-only; ! git diff --cached | grep -q TODO");
  script(repo, ".git/hooks/commit-msg", `grep -q '^fix:' "$1" && printf '\\nChange-Id: 1\\n' >> "$1"`);
  const unfinished = await approvedTask(repo, { "b.txt": "TODO\n" });
  assert.match((await refusedMerge(repo, unfinished.id, "hook_failed")).message, /pre-commit/);
  assert.equal(await outputOf(repo, unfinished.id, "pre-commit"), "b.txt\n");

  const { id } = await approvedTask(repo, { "c.txt": "c\n" });
  assert.match((await refusedMerge(repo, id, "hook_failed")).message, /commit-msg/);
  await repo.muster("merge", id, "-m", "fix: it");
  assert.equal(repo.git("log", "-1", "--format=%B"), "fix: it\n\nChange-Id: 1\n");
});

test("a task can't disarm a hook by editing it", async () => {
  const repo = await newProject();
  script(repo, ".githooks/pre-commit", "exit 1");
  repo.commit("Hook");
  repo.git("config", "core.hooksPath", ".githooks");
  const { id } = await approvedTask(repo, { ".githooks/pre-commit": "#!/bin/sh\n" });
  await refusedMerge(repo, id, "hook_failed");
});

test("what a hook changes is a new revision to review, and the rest stays read", async () => {
  const repo = await newProject();
  script(repo, ".git/hooks/pre-commit", "sed s/ugly/pretty/ a.txt > new && mv new a.txt");
  const { id } = await checkedTask(repo, { "a.txt": numbered({ 2: "fine", 20: "ugly" }) });
  await repo.hunks(id);
  await repo.muster("hunk", "accept", id, "--rest");
  await repo.muster("review", "approve", id);
  await refusedMerge(repo, id, "hook_changed_files");

  assert.equal((await repo.muster("task", "show", id)).column, "review");
  assert.deepEqual(await decisions(repo, id), { fine: "accepted", pretty: "pending" });
  await repo.muster("review", "approve", id);
  await repo.muster("merge", id);
  assert.equal(repo.read("a.txt"), numbered({ 2: "fine", 20: "pretty" }));
});

test("a merge is signed as git's settings say, and a locked key is a refusal and not a hang", async () => {
  const repo = await newProject();
  const key = (name, passphrase) => {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", passphrase, "-f", join(world.path, name)]);
    repo.git("config", "user.signingKey", join(world.path, name));
  };
  repo.git("config", "commit.gpgSign", "true");
  repo.git("config", "gpg.format", "ssh");
  const { id } = await approvedTask(repo, { "b.txt": "b\n" });
  key("locked", "a passphrase");
  assert.match((await refusedMerge(repo, id, "not_signed")).hint, /Unlock the key/);

  key("open", "");
  await repo.muster("merge", id);
  world.write({ signers: `test@example.com ${world.read("open.pub")}` });
  assert.equal(
    repo.git("-c", `gpg.ssh.allowedSignersFile=${world.path}/signers`, "log", "-1", "--format=%G?"),
    "G",
  );
});

test("staged, unstaged, untracked and ignored files survive every merge, refused or not", async () => {
  const files = { ".gitignore": "*.local\n", staged: "1\n", unstaged: "1\n" };
  const repo = await configured("checks.test = 'test ! -e broken'", files);
  repo.write({ staged: "2\n", unstaged: "2\n", untracked: "2\n", "mine.local": "2\n" });
  repo.git("add", "staged");
  repo.write({ staged: "3\n" });
  const state = () => [
    repo.git("status", "--porcelain", "--ignored"),
    repo.git("show", ":staged"),
    ...["staged", "unstaged", "untracked", "mine.local"].map((name) => repo.read(name)),
  ];
  const before = state();

  const merges = [
    [{ squashed: "" }],
    [{ merged: "" }, null, "--method", "merge"],
    [{ broken: "" }, "checks_failed"],
    [{ "server.pem": "" }, "audit_failed"],
    ...["staged", "unstaged", "untracked"].map((name) => [{ [name]: "task\n" }, "checkout_in_the_way"]),
    [{ ".gitignore": "", "mine.local": "task\n" }, "checkout_in_the_way", "--override", "Sure"],
  ];
  for (const [change, code, ...flags] of merges) {
    const { id } = await approvedTask(repo, change);
    await (code ? refusedMerge(repo, id, code, ...flags) : repo.muster("merge", id, ...flags));
    assert.deepEqual(state(), before, JSON.stringify(change));
  }

  const { id } = await checkedTask(repo, { part: "part\n", unstaged: "task\n" });
  await decide(repo, id, "accept", "part");
  await repo.muster("merge", id, "--accepted");
  assert.deepEqual(state(), before);
});

test("a held lock or a rebase under way is named, and leaves nothing half done", async () => {
  const repo = await newProject();
  const { id } = await approvedTask(repo, { "b.txt": "b\n" });
  for (const lock of [".git/index.lock", ".git/refs/heads/main.lock"]) {
    repo.write({ [lock]: "" });
    assert.ok((await refusedMerge(repo, id, "git_busy")).message.endsWith(lock));
    repo.write({ [lock]: null });
    assert.equal(repo.git("status", "--porcelain"), "");
  }
  assert.throws(() => repo.git("rebase", "--root", "--exec", "false"), /execution failed: false/);
  assert.match((await refusedMerge(repo, id, "git_busy")).message, /middle of a rebase/);
  repo.git("rebase", "--abort");
  assert.ok((await repo.muster("merge", id)).mergedCommit);
});

test("a hook is on a branch, and can stage and stash without touching the user's repository", async () => {
  const repo = await newProject();
  script(
    repo,
    ".git/hooks/pre-commit",
    "set -e; git symbolic-ref --short HEAD; git stash store $(git stash create); git add .",
  );
  const { id } = await approvedTask(repo, { "b.txt": "b\n" }, "Work");
  await repo.muster("merge", id);
  assert.equal(await outputOf(repo, id, "pre-commit"), `muster/${id}-work\n`);
  assert.equal(repo.git("stash", "list"), "");
});

test("a filter that fails half way through the user's checkout leaves it as it was", async () => {
  const repo = await newProject({ ".gitattributes": "z.txt filter=picky\n", "a.txt": "a\n", "z.txt": "z\n" });
  const { id } = await approvedTask(repo, { "a.txt": "new\n", "b.txt": "new\n", "z.txt": "new\n" });
  for (const [key, value] of Object.entries({ clean: "cat", smudge: "grep -v new", required: "true" })) {
    repo.git("config", `filter.picky.${key}`, value);
  }
  await refusedMerge(repo, id, "checkout_unwritable");
  assert.equal(repo.git("status", "--porcelain"), "");
});

test("a merge that the engine is killed in the middle of is finished, and recorded", async (t) => {
  const hold = await latch(t);
  const repo = await newProject({ ".gitattributes": "z.txt filter=slow\n", "a.txt": "a\n", "z.txt": "z\n" });
  const { id } = await approvedTask(repo, { "a.txt": "new\n", "z.txt": "new\n" });
  repo.git("config", "filter.slow.smudge", `${hold.command} </dev/null; echo Filtering >&2 && cat`);
  repo.git("config", "filter.slow.clean", "cat");
  await repo.muster("merge", id, "--no-wait");
  const filter = await hold.next();
  process.kill((await repo.muster("status")).pid, "SIGKILL");
  await until("the engine to die", async () => !(await repo.muster("status")).running);
  filter.release();
  assert.equal((await atRest(world, repo, id)).mergedCommit, repo.git("rev-parse", "main"));
  assert.deepEqual([repo.read("z.txt"), repo.git("status", "--porcelain")], ["new\n", ""]);
});
