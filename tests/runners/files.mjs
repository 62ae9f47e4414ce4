// What passes between the runner's files and the worktree here, and what doesn't.

import assert from "node:assert/strict";
import { readlinkSync, statSync } from "node:fs";
import { test } from "node:test";
import { happenings } from "../support/gates.mjs";
import { settled } from "../support/puppet.mjs";
import { numbered } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

export const notices = async (repo, id) =>
  (await happenings(repo, id, "notice")).map(({ message }) => message);

/** Shell commands that each print the id of a commit which git would never make. */
const BAD_COMMITS = {
  "a path in .git": `blob=$(echo planted | git hash-object -w --stdin)
    inner=$(printf '100644 blob %s\\tplanted\\n' $blob | git mktree)
    tree=$({ git ls-tree HEAD; printf '040000 tree %s\\t.git\\n' $inner; } | git mktree)
    git commit-tree -p HEAD -m Unsafe $tree`,
  "a malformed header": `printf 'tree %s\\nparent %s\\nauthor nobody\\ncommitter nobody\\n\\nBroken\\n' $(git rev-parse HEAD: HEAD) |
    git hash-object -w -t commit --literally --stdin`,
};

export function testFiles({ stage }) {
  test("files of every kind go both ways during a turn, unasked", async (t) => {
    const s = await stage(t, { files: { gone: "It goes\n" } });
    const turn = await s.begin();
    const worktree = await s.worktree(turn.id);
    // The person's edit is sent at once, so it comes second.
    await turn.write({ "it's ü.sh": "true\n", "a.txt": numbered({ 25: "the agent's" }) });
    worktree.write({ "a.txt": numbered({ 3: "the person's" }), "theirs.txt": "from here\n" });
    await turn.sh(
      `chmod +x *.sh; ln -s a.txt link; rm gone; head -c 3000000 /dev/urandom > big.bin; touch last`,
    );

    const both = numbered({ 3: "the person's", 25: "the agent's" });
    // git deletes a file before it writes it again.
    const there = () => turn.sh("cat a.txt || true");
    const arrived = async () =>
      worktree.exists("last") && worktree.read("a.txt") === both && (await there()) === both;
    await until("the edits to meet", arrived, 20_000);
    await turn.sync();
    assert.equal(await turn.read("theirs.txt"), "from here\n");
    assert.equal(worktree.git("hash-object", "big.bin"), (await turn.sh("git hash-object big.bin")).trim());
    assert.ok(statSync(`${worktree.path}/it's ü.sh`).mode & 0o100);
    assert.equal(readlinkSync(`${worktree.path}/link`), "a.txt");
    assert.equal(worktree.exists("gone"), false);
    assert.deepEqual(await notices(s.repo, turn.id), []);
  });

  test("where both changed the same line, the person's version wins and the agent's is kept", async (t) => {
    const s = await stage(t);
    const turn = await s.begin();
    const worktree = await s.worktree(turn.id);
    const [persons, agents] = [numbered({ 3: "the person's" }), numbered({ 3: "the agent's" })];
    await turn.sync();
    await turn.write({ "b.txt": "b\n", "a.txt": agents });
    worktree.write({ "a.txt": persons });
    await turn.sync();

    assert.deepEqual([worktree.read("a.txt"), worktree.read("b.txt")], [persons, "b\n"]);
    assert.equal(await turn.read("a.txt"), persons);
    const [notice, ...others] = await notices(s.repo, turn.id);
    assert.deepEqual(others, []);
    assert.match(notice, /a\.txt/);
    const kept = s.repo.at(notice.match(/\/[^\s`]*trash[^\s`]*[^\s`.,]/)[0]);
    assert.equal(kept.read(statSync(kept.path).isDirectory() ? "a.txt" : "."), agents);
  });

  test("the agent's commits move the task's branch, and no other ref, hook or setting", async (t) => {
    const s = await stage(t);
    const { repo } = s;
    repo.git("branch", "other");
    const turn = await s.begin();
    const { branch } = await s.task(turn.id);
    const foreign = () =>
      repo
        .git("for-each-ref", "--format=%(refname) %(objectname)")
        .split("\n")
        .filter((line) => !line.startsWith(`refs/heads/${branch} `) && !line.startsWith("refs/muster/"));
    const before = [foreign(), repo.read(".git/config")];

    await turn.sh(`set -e
      echo b > b.txt; git add b.txt; git commit --quiet --message Work
      for ref in heads/main heads/other heads/new tags/v1 remotes/origin/main notes/commits; do git update-ref refs/$ref HEAD; done
      git config alias.planted status
      hooks=$(git rev-parse --git-common-dir)/hooks; mkdir -p "$hooks"; echo true > "$hooks/planted"`);
    const commit = (await turn.sh("git rev-parse HEAD")).trim();
    await turn.finish(repo);

    assert.equal(repo.git("rev-parse", branch), commit);
    assert.deepEqual([foreign(), repo.read(".git/config")], before);
    assert.equal(repo.exists(".git/hooks/planted"), false);
  });

  for (const [flaw, make] of Object.entries(BAD_COMMITS)) {
    test(`a commit with ${flaw} is refused, and the person is told`, async (t) => {
      const s = await stage(t);
      const { repo } = s;
      const turn = await s.begin();
      const { branch } = await s.task(turn.id);
      const before = repo.git("rev-parse", branch);
      const commit = (await turn.sh(`set -e; bad=$(${make}); git update-ref HEAD $bad; echo $bad`)).trim();
      turn.end();

      const { run } = await settled(repo, turn.id);
      assert.ok(run.problem || (await notices(repo, turn.id)).length > 0, "nothing says that it was refused");
      assert.equal(repo.git("rev-parse", branch), before);
      assert.throws(() => repo.git("cat-file", "-e", commit));
      repo.git("fsck", "--strict");
      assert.equal((await s.worktree(turn.id)).git("status", "--porcelain"), "");
    });
  }
}
