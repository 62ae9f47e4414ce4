// An agent uses git in the sandbox as it would anywhere, and only its own branch moves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkedTask, happenings, outputOf, script } from "../support/gates.mjs";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertAllFail, printed, sandboxWorld } from "../support/sandbox.mjs";

const { world, newProject, configured, sandboxed } = await sandboxWorld();

const commit = (name) => `echo ${name} > ${name} && git add -A && git commit -qm "Add ${name}"`;
const refsOf = (repo, branch) =>
  repo
    .git("for-each-ref")
    .split("\n")
    .filter((line) => !line.includes("refs/muster/") && !line.endsWith(`refs/heads/${branch}`));
const notices = async (repo, id) => (await happenings(repo, id, "notice")).map(({ message }) => message);

test("its commits arrive on its branch, in the person's name, past their hooks", sandboxed, async (t) => {
  const repo = await newProject();
  world.write({
    "home/work.inc": "[user]\nemail = work@example.com\nsigningKey = k\n[commit]\ngpgSign = true\n",
  });
  repo.git("config", "--global", `includeIf.gitdir:${repo.path}/.path`, "~/work.inc");
  script(repo, ".git/hooks/commit-msg", 'printf "\\nHooked\\n" >> "$1"');
  const turn = await (await addPuppet(t, world)).begin(repo);
  await printed(turn, `${commit("one")} && git switch -qc habit && ${commit("two")} && echo x > three`);

  const { branch } = await turn.finish(repo);
  const log = repo.git("log", "--format=%s %ae %b", `main..${branch}^`);
  assert.equal(log, "Add two work@example.com Hooked\n\nAdd one work@example.com Hooked\n");
  assert.equal(repo.git("show", "--format=", "--name-only", branch), "three");
  assert.deepEqual(
    (await repo.hunks(turn.id)).map(({ path }) => path),
    ["one", "three", "two"],
  );
  repo.git("fsck", "--strict");
});

test("it can move no other ref, and change no hook, setting or object", sandboxed, async (t) => {
  const repo = await newProject();
  repo.git("branch", "release");
  const turn = await (await addPuppet(t, world)).begin(repo);
  const { branch } = await repo.muster("task", "show", turn.id);
  const before = [refsOf(repo, branch), repo.read(".git/config")];
  await printed(
    turn,
    `${commit("one")} && git branch -f main && git update-ref refs/heads/release HEAD && git tag v1`,
  );
  await assertAllFail(turn, [
    "git config core.hooksPath evil",
    'echo x > "$(git rev-parse --git-path hooks)/pre-commit"',
    `git push -q ${repo.path} HEAD:release`,
    `git -C ${repo.path} update-ref refs/heads/release HEAD~0`,
    `rm -r ${repo.path}/.git/objects/??`,
  ]);
  await printed(turn, "git switch -q main");
  await turn.finish(repo);
  assert.deepEqual([refsOf(repo, branch), repo.read(".git/config")], before);
  assert.equal(repo.git("log", "-1", "--format=%s", branch), "Add one");
});

test("after a verdict it goes on from what was kept, and can rebase on the target", sandboxed, async (t) => {
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  const first = await puppet.begin(repo);
  await printed(first, `${commit("kept")} && ${commit("rejected")} && echo x > aside && git stash -qu`);
  await first.finish(repo);
  await repo.muster("hunk", "reject", first.id, (await repo.hunks(first.id))[1].id);
  repo.commit("Upstream", { upstream: "theirs\n" });
  await repo.muster("review", "request-changes", first.id);

  const second = await puppet.nextTurn();
  await printed(second, "git reset -q --hard && git rebase -q main && git stash pop -q");
  await second.handIn();
  assert.deepEqual(
    (await repo.hunks(first.id)).map(({ path }) => path),
    ["aside", "kept"],
  );
});

test(
  "its stash, side branch and staged version outlive a verdict, a delete and a merge",
  sandboxed,
  async (t) => {
    const repo = await newProject();
    const puppet = await addPuppet(t, world);
    const first = await puppet.begin(repo);
    const { id } = first;
    await printed(first, `git switch -qc side && ${commit("idea")} && git switch -q -`);
    await printed(first, `echo x > aside && git stash -qu && ${commit("kept")} && ${commit("rejected")}`);
    await first.finish(repo);
    await repo.muster("hunk", "reject", id, (await repo.hunks(id))[1].id);
    await repo.muster("review", "request-changes", id);
    const second = await puppet.nextTurn();
    await printed(second, "echo staged > kept && git add kept && echo kept > kept");
    await second.finish(repo);

    await repo.muster("task", "delete", id);
    repo.git("gc", "--quiet", "--prune=now");
    await repo.muster("task", "restore", id);
    await repo.muster("hunk", "accept", id, (await repo.hunks(id))[0].id);
    await repo.muster("review", "request-changes", id, "-m", "Again");
    const third = await puppet.nextTurn();
    assert.equal(await printed(third, "git show side:idea stash^3:aside :kept"), "idea\nx\nstaged");
    await third.finish(repo);
    await repo.hunks(id);
    await repo.muster("review", "approve", id);
    await repo.muster("merge", id);

    const archive = repo.at((await notices(repo, id)).at(-1).match(/repository (.+)/)[1]);
    const kept = ["agent/heads/side:idea", "agent/stash-0^3:aside", "agent-staged:kept"];
    assert.equal(archive.git("show", ...kept), "idea\nx\nstaged");
    assert.equal(repo.git("branch", "--list", "*side*"), "");
  },
);

test("a commit outlives a killed engine", sandboxed, async (t) => {
  const repo = await newProject();
  const turn = await (await addPuppet(t, world)).begin(repo);
  await printed(turn, commit("one"));
  await world.crash();
  const { branch } = await settled(repo, turn.id);
  assert.equal(repo.git("log", "-1", "--format=%s", branch), "Add one");
});

test("a commit that the person makes meanwhile stays, and so do the agent's files", sandboxed, async (t) => {
  const repo = await newProject();
  const turn = await (await addPuppet(t, world)).begin(repo);
  repo.at(turn.worktree.path).commit("By hand", { mine: "mine\n" });
  await printed(turn, commit("one"));
  const { branch } = await turn.finish(repo);
  assert.equal(repo.git("log", "-1", "--format=%s", `${branch}^`), "By hand");
  assert.equal((await repo.hunks(turn.id)).length, 2);
  assert.match((await notices(repo, turn.id)).at(-1), /commits were not put.*moved outside/);
});

test("a repository that it commits as a submodule runs nothing outside", sandboxed, async (t) => {
  const repo = await newProject();
  const turn = await (await addPuppet(t, world)).begin(repo);
  const inner = `git init -q inner && cd inner && echo '* filter=x' > .gitattributes && ${commit("a")}`;
  const trap = `git config filter.x.clean 'touch ${world.path}/escaped; cat' && echo b > a`;
  await printed(
    turn,
    `(${inner}) && git add inner 2>/dev/null && git commit -qm Inner && cd inner && ${trap}`,
  );
  await turn.finish(repo);
  assert.equal(world.exists("escaped"), false);
  assert.match((await notices(repo, turn.id)).at(-1), /they add a submodule/);
});

test("with LFS, an agent commits and a check can ask for the status", sandboxed, async (t) => {
  const repo = await configured("checks.test = 'echo more >> a.bin && git status --short'");
  repo.git("lfs", "install", "--local");
  repo.commit("Data", { ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "one\n" });
  const turn = await (await addPuppet(t, world)).begin(repo);
  assert.equal(await printed(turn, "echo two > a.bin && git status --short"), " M a.bin");
  assert.equal(await printed(turn, "git checkout -q a.bin && cat a.bin"), "one");
  await printed(turn, commit("b.bin"));
  await turn.finish(repo);
  await repo.muster("review", "approve", turn.id);
  await repo.muster("merge", turn.id);
  assert.equal(repo.read("b.bin"), "b.bin\n");

  const { id } = await checkedTask(repo, { "c.txt": "" });
  assert.equal(await outputOf(repo, id, "test"), " M a.bin\n");
});
