// Against a bare repository on this disk, and a stand-in for `gh`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertHas, decide, numbered } from "../cli/support.mjs";
import { approvedTask, checkedTask, gatedWorld, refusedMerge, script } from "./support.mjs";

const { world, newProject, configured } = gatedWorld();
script(world, "bin/gh", `exec node '${fileURLToPath(new URL("gh.mjs", import.meta.url))}' "$@"`);
world.env.PATH = `${world.path}/bin:${world.env.PATH}`;

/** Gives the project a remote, and returns that and a colleague's clone of it. */
function publish(repo) {
  const [origin, colleague] = [".git", "-colleague"].map((ending) => world.at(repo.path + ending));
  world.git("clone", "--quiet", "--bare", repo.path, origin.path);
  world.git("clone", "--quiet", origin.path, colleague.path);
  repo.git("remote", "add", "origin", origin.path);
  repo.git("fetch", "--quiet");
  return { origin, colleague };
}

const pullsOf = (repo) => JSON.parse(repo.read(".git/pulls.json"));

function setFate(repo, fate) {
  const pulls = pullsOf(repo);
  Object.assign(pulls.at(-1), fate);
  repo.write({ ".git/pulls.json": JSON.stringify(pulls) });
}

test("Sync only goes forward, Push never forces, and the counts need no network", async () => {
  const repo = await newProject();
  assert.equal((await repo.muster("remote", "status")).remote, null);
  assert.equal((await repo.refusal("remote", "push")).code, "no_remote");
  const { origin, colleague } = publish(repo);
  const theirs = (name) => [colleague.commit(name, { [name]: "" }), colleague.git("push", "--quiet")][0];

  theirs("one");
  repo.write({ "a.txt": "mine\n" });
  assertHas(await repo.muster("remote", "status"), { ahead: 0, behind: 0 });
  assertHas(await repo.muster("remote", "sync"), { remote: "origin", ahead: 0, behind: 0 });
  assert.deepEqual([repo.exists("one"), repo.read("a.txt")], [true, "mine\n"]);

  const [mine, tip] = [repo.commit("Mine"), theirs("two")];
  assert.equal((await repo.refusal("remote", "sync")).code, "diverged");
  assertHas(await repo.muster("remote", "status"), { ahead: 1, behind: 1 });
  assert.equal((await repo.refusal("remote", "push")).code, "remote_refused");
  assert.deepEqual([repo.git("rev-parse", "main"), origin.git("rev-parse", "main")], [mine, tip]);

  repo.git("rebase", "--quiet", "origin/main");
  assertHas(await repo.muster("remote", "push"), { ahead: 0, behind: 0 });
  assert.equal(origin.git("rev-parse", "main"), repo.git("rev-parse", "main"));
});

test("a pull request holds just the approved tree, follows a later approval, and merges when gh says so", async () => {
  const repo = await configured("merge.method = 'pull-request'\nchecks.unit = 'true'");
  const { origin, colleague } = publish(repo);
  const start = repo.git("rev-parse", "main");
  const { id, worktree } = await checkedTask(
    repo,
    { "a.txt": numbered({ 2: "good", 20: "bad" }), "b.orig": "" },
    "Tidy up",
  );
  worktree.commit("Holds what will be rejected");
  await decide(repo, id, "reject", "bad");
  await repo.muster("review", "approve", id);

  const card = await repo.muster("merge", id);
  const [{ head, base, title, body, url }] = pullsOf(repo);
  assertHas(card, { mergedCommit: null, attention: null, pullRequest: { url, revision: card.revision } });
  assert.deepEqual([base, title, repo.git("rev-parse", "main")], ["main", "Tidy up", start]);
  assert.match(body, /- unit: passed[\s\S]*- A stray or built file \(b.orig\)/);
  const pushed = () => origin.git("log", "--format=%T", `main..${head}`);
  assert.equal(pushed(), (await repo.muster("diff", id)).tree);

  worktree.write({ "b.orig": null });
  const { tree } = await repo.muster("diff", id);
  await repo.muster("review", "approve", id, "--wait");
  assert.deepEqual([pushed(), pullsOf(repo).length], [tree, 1]);
  assert.match(pullsOf(repo)[0].body, /No findings/);
  assert.equal((await repo.muster("task", "refresh", id)).mergedCommit, null);

  colleague.git("pull", "--quiet", "--squash", "origin", head);
  const oid = colleague.commit("Tidy up (#1)");
  colleague.git("push", "--quiet");
  setFate(repo, { state: "MERGED", mergeCommit: { oid } });
  await repo.muster("remote", "sync");
  assertHas(await repo.muster("task", "show", id), { mergedCommit: oid, worktree: null });
  assert.equal(repo.read("a.txt"), numbered({ 2: "good" }));
});

test("a pull request publishes none of the user's own commits, and survives a signed-out gh and a closure", async () => {
  const repo = await newProject();
  const { origin } = publish(repo);
  repo.commit("Private", { "private.txt": "" });
  const { id } = await approvedTask(repo, { "b.txt": "b\n" });
  repo.write({ ".git/signed-out": "" });
  assert.match(
    (await refusedMerge(repo, id, "gh_refused", "--method", "pull-request")).message,
    /gh auth login/,
  );
  repo.write({ ".git/signed-out": null });
  await repo.muster("merge", id, "--method", "pull-request");
  assert.equal(origin.git("log", "--format=", "--name-only", `main..${pullsOf(repo)[0].head}`), "b.txt");

  setFate(repo, { state: "CLOSED" });
  assertHas(await repo.muster("task", "refresh", id), { pullRequest: null, attention: "merge" });
});

test("a colleague's commit on the pull request's branch is never overwritten", async () => {
  const repo = await configured("merge.method = 'pull-request'");
  const { origin, colleague } = publish(repo);
  const { id, worktree } = await approvedTask(repo, { "b.txt": "b\n" });
  await repo.muster("merge", id);
  const [{ head }] = pullsOf(repo);
  colleague.git("pull", "--quiet", "origin", head);
  const theirs = colleague.commit("A suggestion");
  colleague.git("push", "--quiet", "origin", `HEAD:${head}`);

  worktree.write({ "b.txt": "more\n" });
  await repo.hunks(id);
  assert.equal((await repo.refusal("review", "approve", id, "--wait")).code, "remote_refused");
  assert.equal(origin.git("rev-parse", head), theirs);
});
