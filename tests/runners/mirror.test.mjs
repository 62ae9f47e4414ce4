// Repositories and habits that could make a mirror lose or leak something. No transport matters to them, so they run on one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { atRest, quoted } from "../support/gates.mjs";
import { FAR_MARK } from "../support/runners/machine.mjs";
import { needsSshd, startSshBed } from "../support/runners/ssh.mjs";
import { until } from "../support/until.mjs";
import { notices } from "./files.mjs";
import { setUpBed } from "./suite.mjs";

const options = needsSshd();
if (options.skip) test("a mirror", options, () => {});
else testMirrors(await setUpBed((world) => startSshBed(world, { loopback: true })));

const paths = async (repo, id) => [...new Set((await repo.hunks(id)).map(({ path }) => path))].sort();

function testMirrors({ world, bed, stage }) {
  test("a new .gitignore neither sends the person's ignored files nor deletes their others", async (t) => {
    const s = await stage(t, { files: { ".gitignore": ".env.local\n" } });
    const turn = await s.begin();
    const worktree = await s.worktree(turn.id);
    worktree.write({ ".env.local": "kept-here\n", "notes.txt": "mine\n", "draft.txt": "goes\n" });
    await turn.sync();

    await turn.write({ ".gitignore": "notes.txt\n*.bin\n" });
    await turn.sh("rm draft.txt; echo forced > notes.bin; git add --force notes.bin");
    await turn.sync();
    await turn.sync();
    await turn.sh("test ! -e .env.local && test -e notes.bin");
    assert.deepEqual([worktree.read("notes.txt"), worktree.exists("draft.txt")], ["mine\n", false]);
    assert.deepEqual(await paths(s.repo, turn.id), [".gitignore", "notes.bin"]);
    assert.match((await notices(s.repo, turn.id)).join(), /\.env\.local is no longer ignored/);
  });

  test("work outside a sparse checkout comes back", async (t) => {
    const s = await stage(t, { files: { "in/a": "a\n", "out/b": "b\n", "out/gone": "c\n" } });
    s.repo.git("sparse-checkout", "set", "in");
    const turn = await s.begin();
    await turn.sh("echo edited > out/b; echo new > out/new; rm out/gone");
    await turn.sync();
    await turn.sync();
    assert.equal(await turn.sh("cat out/*"), "edited\nnew\n");
    assert.deepEqual(await paths(s.repo, turn.id), ["out/b", "out/gone", "out/new"]);
  });

  test("packages that are not ignored yet stay on the runner, and the work goes on", async (t) => {
    const s = await stage(t);
    const turn = await s.begin();
    await turn.sh(
      "mkdir node_modules; cd node_modules; n=0; while [ $((n += 1)) -le 2100 ]; do : > $n; done",
    );
    await turn.sync();
    await turn.finish(s.repo, { ".gitignore": "node_modules\n", "work.txt": "work\n" });
    assert.deepEqual(await paths(s.repo, turn.id), [".gitignore", "work.txt"]);
    assert.match((await notices(s.repo, turn.id)).join(), /Left on the runner.*node_modules/);
  });

  test("git gc, a stash and a nested repository lose nothing in silence", async (t) => {
    const s = await stage(t);
    const turn = await s.begin();
    await turn.write({ "work.txt": "an hour's\n" });
    await turn.sync();
    await turn.sh("git gc --quiet --prune=now; echo work >> work.txt");
    await turn.sync();
    await turn.sh("git stash --quiet --include-untracked");
    await turn.sync();
    const { revisions } = await s.repo.muster("revision", "list", turn.id);
    assert.equal(s.repo.git("show", `${revisions[0].tree}:work.txt`), "an hour's\nwork");

    await turn.sh(
      "git init --quiet inner; cd inner; git -c user.name=a -c user.email=a@b commit -qm A --allow-empty",
    );
    await turn.sync();
    assert.match((await notices(s.repo, turn.id)).join(), /inner is a repository of its own/);
  });

  test("checks find the target, the tags and the submodules' files", async (t) => {
    const check = `test -e ${FAR_MARK} && git diff --name-only main | grep -x b.txt && git describe && cat lib/a.txt`;
    const s = await stage(t, { toml: `checks.test = ${quoted(check)}` });
    s.repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", s.repo.path, "lib");
    s.repo.git("commit", "--quiet", "--message", "Add lib");
    s.repo.git("tag", "--message", "One", "v1");
    const { id } = await (await s.begin()).finish(s.repo, { "b.txt": "b\n" });
    assert.equal((await atRest(world, s.repo, id)).checks.state, "passed");
    assert.deepEqual(await paths(s.repo, id), ["b.txt"]);
  });

  test("a repository with git-crypt's keys is refused", async (t) => {
    const s = await stage(t);
    s.repo.write({ ".git/git-crypt/keys/default": "key" });
    assert.match((await s.unusable()).message, /git-crypt/);
  });

  test("a host keeps the edits that a killed engine had not fetched", async (t) => {
    const s = await stage(t);
    const turn = await s.begin();
    await world.crash();
    await bed.run(`cd ${turn.cwd} && echo late > late.txt && git add late.txt && git commit -qm Late`);

    await s.repo.muster("task", "follow-up", turn.id, "Go on");
    assert.equal(await (await s.nextTurn(turn.id)).read("late.txt"), "late\n");
    assert.equal((await s.worktree(turn.id)).git("log", "-1", "--format=%s"), "Late");
  });

  test("a task that moves is torn down where it was, and set up where it goes", async (t) => {
    const torn = `${bed.home.path}/torn-down`;
    const toml = `worktree.setup = "echo ready > prepared"\nworktree.teardown = "cp prepared ${torn}"`;
    const s = await stage(t, { toml, files: { ".gitignore": "prepared\n" } });
    const { id } = await s.begin();
    const worktree = await s.worktree(id);
    assert.equal(worktree.exists("prepared"), false);

    await s.repo.muster("task", "hand-over", id, "--agent", s.puppet.name, "--runner", "local");
    assert.equal((await s.nextTurn(id)).cwd, worktree.path);
    assert.equal(worktree.read("prepared"), "ready\n");
    await until("the teardown", () => bed.home.exists("torn-down"));
  });

  test("a setup and a check whose connection drops are run again, and blame nobody", async (t) => {
    const once = (name) => quoted(`test -e ~/${name} || { touch ~/${name}; tail -f /dev/null; }`);
    const s = await stage(t, { toml: `worktree.setup = ${once("setup")}\nchecks.test = ${once("check")}` });
    const id = await s.start();
    await until("the setup to hang", () => bed.home.exists("setup"));
    await bed.drop();
    await (await s.nextTurn(id)).finish(s.repo, { "b.txt": "b\n" });
    await until("the check to hang", () => bed.home.exists("check"));
    await bed.drop();

    assert.equal((await atRest(world, s.repo, id)).checks.state, "passed");
    assert.equal(s.puppet.runs.filter(({ turn }) => turn).length, 1);
  });

  test("a lead reads its messages on its runner, which can't be removed meanwhile", async (t) => {
    const s = await stage(t);
    const { repo } = s;
    await repo.muster(
      "member",
      "add",
      "boss",
      "--agent",
      s.puppet.name,
      "--role",
      "lead",
      "--runner",
      s.runner,
    );
    await repo.muster("ask", "Plan something");
    const desk = await s.puppet.nextTurn();
    assert.equal(
      await desk.sh(`test -e ${FAR_MARK} && git rev-parse main`),
      `${repo.git("rev-parse", "main")}\n`,
    );
    assert.match((await world.run("runner", "remove", s.runner)).stderr, /still used by boss/);
    await repo.muster("member", "remove", "boss");
  });

  test("removing the runners has left nothing on the host", async () => {
    await until("the host to be empty", async () => (await bed.run("ls ~/.cache/muster")).trim() === "");
  });
}
