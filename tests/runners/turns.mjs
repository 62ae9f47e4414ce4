// An agent's turns on a runner, from the first to the merge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { atRest, jobsOf, quoted } from "../support/gates.mjs";
import { inTime } from "../support/runners/far-puppet.mjs";
import { FAR_MARK } from "../support/runners/machine.mjs";
import { assertHas, completedTask, decide, land, numbered } from "../support/tasks.mjs";

export function testTurns({ world, bed, stage }) {
  test("a task is set up, worked on, checked, sent back and merged, with all of its commands on the runner", async (t) => {
    const toml = `worktree.setup = "test -e ${FAR_MARK} && echo ready > prepared"
checks.test = ${quoted(`test -e ${FAR_MARK} && test -e prepared && test ! -e litter && grep -q three a.txt`)}`;
    const s = await stage(t, { toml, files: { ".gitignore": "prepared\nlitter\n" } });
    const { repo } = s;
    const first = await s.begin();
    const { id } = first;
    const { runner, branch } = await s.task(id);
    assert.equal(runner, s.runner);
    assert.equal(await first.sh(`test -e ${FAR_MARK} && test ! -e ${repo.path} && cat prepared`), "ready\n");

    await first.write({ "a.txt": numbered({ 3: "three" }), litter: "" });
    const commit = (
      await first.sh("git commit --quiet --all --message 'Spell three' && git rev-parse HEAD")
    ).trim();
    await first.finish(repo, { "a.txt": numbered({ 3: "three", 25: "unwanted" }) });
    assert.ok(repo.git("rev-list", branch).includes(commit), repo.git("log", branch));
    assert.equal((await atRest(world, repo, id)).checks.state, "passed");
    assert.equal((await s.worktree(id)).exists("litter"), false);

    await decide(repo, id, "reject", "unwanted", "-m", "Leave that line alone");
    await repo.muster("review", "request-changes", id, "-m", "Add b.txt");
    const second = await s.nextTurn(id);
    assert.match(second.prompt, /Leave that line alone/);
    assert.equal(await second.read("a.txt"), numbered({ 3: "three" }));
    await second.finish(repo, { "b.txt": "b\n" });
    assert.equal((await atRest(world, repo, id)).checks.state, "passed");

    repo.commit("Meanwhile", { "c.txt": "c\n" });
    await land(repo, id);
    assert.deepEqual([repo.read("a.txt"), repo.read("b.txt")], [numbered({ 3: "three" }), "b\n"]);
    assert.equal((await jobsOf(repo, id)).find(({ place }) => place === "merge").state, "passed");
    await s.nothingLeft();
  });

  test("only the variables and files that are named leave this machine, and attachments do", async (t) => {
    world.write({ "home/.named/key": "named", "home/.unnamed": "kept-here", "trace.txt": "the trace" });
    // A host has a home folder of its own, which Muster leaves alone.
    const signIn = bed.home ? [] : ["--file", `${world.home}/.named/key`];
    const s = await stage(t, {
      toml: 'worktree.copy = [".env", ".env.unnamed"]',
      files: { ".gitignore": ".env*\n" },
      flags: ["--env", "NAM*", "--file", ".env", ...signIn],
    });
    s.repo.write({ ".env": "named too", ".env.unnamed": "kept-here" });
    const turn = await s.begin({ flags: ["--attach", `${world.path}/trace.txt`] });
    const { url, token } = await world.connection();

    assert.equal(turn.env.NAMED, world.env.NAMED);
    assertHas(turn.env, { MUSTER_TOKEN: undefined, MUSTER_URL: undefined, KUBECONFIG: undefined });
    assert.equal(turn.server.url, undefined);
    const given = JSON.stringify([turn.env, turn.server]);
    for (const secret of ["kept-here", token, url])
      assert.ok(!given.includes(secret), `${secret} is in ${given}`);
    assert.equal(await turn.sh("test ! -e ~/.unnamed && cat .env*"), "named too");
    if (!bed.home) assert.equal(await turn.sh("cat ~/.named/key"), "named");

    const link = turn.blocks.find(({ name }) => name === "trace.txt");
    assert.equal(await turn.read(new URL(link.uri).pathname), "the trace");
  });

  test("a runner takes as many turns at once as it has slots", async (t) => {
    const s = await stage(t, { flags: ["--slots", "1"] });
    const first = await s.begin();
    const id = await s.start();
    await first.sync();
    assert.equal((await s.task(id)).run.state, "queued");
    assert.equal(s.puppet.runs.length, 1);

    await first.finish(s.repo, { "b.txt": "b\n" });
    const second = await s.nextTurn(id);
    await second.sh("test ! -e b.txt");
  });

  test("stopping a task keeps its work and ends all that the agent started", async (t) => {
    const s = await stage(t);
    const turn = await s.begin();
    const straysEnd = await s.strays(turn);
    await turn.write({ "b.txt": "half done\n" });

    await s.repo.muster("task", "stop", turn.id);
    await s.runWhen(turn.id, "the turn to stop", ({ state }) => state === "stopped");
    await inTime("the agent to end", turn.run.ended);
    await straysEnd();
    assert.equal((await s.worktree(turn.id)).read("b.txt"), "half done\n");
  });

  test("a reviewer works on its own runner, where its edits change nothing of the task", async (t) => {
    const s = await stage(t);
    const { repo } = s;
    await repo.muster(
      "member",
      "add",
      "critic",
      "--agent",
      s.puppet.name,
      "--role",
      "reviewer",
      "--runner",
      s.runner,
    );
    const { id, worktree } = await completedTask(repo, { "b.txt": "b\n" });
    await repo.muster("review", "request", id, "--reviewer", "critic");

    const turn = await s.nextTurn(id);
    assert.equal(await turn.sh(`test -e ${FAR_MARK} && cat b.txt`), "b\n");
    await turn.write({ "b.txt": "meddled\n" });
    await turn.call("review_approve");
    turn.end();
    assert.deepEqual((await atRest(world, repo, id)).approvedBy, ["critic"]);
    assert.equal(worktree.read("b.txt"), "b\n");

    await repo.muster("member", "edit", "critic", "--runner", "local");
    await repo.muster("task", "close", id);
  });
}
