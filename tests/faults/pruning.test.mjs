// What is removed as a board ages, and what never is.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { atRest, checkedTask, jobsOf, outputOf } from "../support/gates.mjs";
import { needsSqlite } from "../support/prerequisites.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { completedTask, decide, decisions, land } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";

const DAY = 24 * 60 * 60 * 1000;

function sql(world, statements) {
  const args = ["-cmd", ".timeout 10000", `${world.musterHome}/muster.db`, statements];
  return execFileSync("sqlite3", args, { encoding: "utf8" }).trim();
}

/** Makes all that has happened `days` older, and waits for the next engine to prune. */
async function passTime(world, days, { sinceUpgrade = days } = {}) {
  await world.muster("stop");
  sql(
    world,
    `UPDATE events SET at = at - ${days * DAY};
     UPDATE tasks SET updated_at = updated_at - ${days * DAY};
     UPDATE pruning SET began_at = began_at - ${sinceUpgrade * DAY}, last_at = 0;`,
  );
  await world.connection();
  await until("the pruning", () => sql(world, "SELECT last_at FROM pruning") !== "0");
}

test("only the logs of long-merged tasks go, and every task's story stays", needsSqlite(), async (t) => {
  const world = createWorld(t);
  const repo = await world.project({ "muster.toml": "checks.test = 'echo fine'" });
  await repo.muster("project", "trust");
  const get = (path) => world.api("GET", `/api/projects/${repo.project.id}${path}`);
  const puppet = await addPuppet(t, world);
  async function handIn(files) {
    const turn = await puppet.begin(repo);
    turn.say("On it");
    await turn.finish(repo, files);
    await atRest(world, repo, turn.id);
    return turn;
  }
  const merged = await handIn({ "a.txt": "first\n" });
  merged.worktree.write({ "a.txt": "wanted\n" });
  await repo.muster("check", merged.id, "--wait");
  await decide(repo, merged.id, "accept", "wanted");
  await land(repo, merged.id);
  const deleted = await handIn({ "b.txt": "later\n" });
  await decide(repo, deleted.id, "accept", "later");
  await repo.muster("task", "delete", deleted.id);

  const hasLog = async ({ id }) => (await get(`/tasks/${id}/log`)).lines.length > 0;
  const story = async () => ({
    timeline: (await get(`/tasks/${merged.id}/timeline`)).events.map(({ what }) => what),
    comments: (await get(`/tasks/${merged.id}`)).comments,
    decisions: await decisions(repo, merged.id),
    jobs: await jobsOf(repo, merged.id),
  });
  const jobRows = () => Number(sql(world, "SELECT count(*) FROM jobs"));
  const [before, rows, { logs }] = [await story(), jobRows(), await get("/disk")];

  await passTime(world, 89);
  assert.ok(await hasLog(merged), "it is not old enough");
  await passTime(world, 30, { sinceUpgrade: 0 });
  assert.ok(await hasLog(merged), "the upgrade is not old enough");
  await passTime(world, 2);
  assert.ok(!(await hasLog(merged)));
  assert.equal(await outputOf(repo, merged.id, "test"), "");
  assert.ok(jobRows() < rows);
  const left = (await get("/disk")).logs;
  assert.ok(left > 0 && left < logs, `${left} of ${logs} bytes`);

  const after = await story();
  assert.match(after.timeline.pop().message, /logs .* were removed/);
  const timeline = before.timeline.filter(({ kind }) => kind !== "turnEnded");
  assert.deepEqual(after, { ...before, timeline });

  await repo.muster("task", "restore", deleted.id);
  assert.ok(await hasLog(deleted));
  assert.equal(await outputOf(repo, deleted.id, "test"), "fine\n");
  assert.deepEqual(await decisions(repo, deleted.id), { later: "accepted" });
});

test("the event stream resumes from an event that was pruned", needsSqlite(), async (t) => {
  const world = createWorld(t);
  const repo = await world.project();
  for (const name of ["ann", "bob"]) await repo.muster("member", "add", name, "--agent", "claude");
  const changes = () =>
    sql(world, "SELECT seq FROM events WHERE what ->> 'kind' = 'membersChanged'").split("\n");
  const [first, newest] = changes();
  await passTime(world, 91);
  assert.deepEqual(changes(), [newest]);

  await repo.muster("task", "add", "Afterwards");
  const { url, token } = await world.connection();
  const headers = { authorization: `Bearer ${token}` };
  const { body } = await fetch(`${url}/api/events?after=${first}`, { headers });
  let heard = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    heard += text;
    if (heard.includes('"created"')) break;
  }
  assert.match(heard, /"membersChanged".*"created"/s);
});

test("fewer refs keep the same bases, even one that the target has dropped", needsSqlite(), async (t) => {
  const world = createWorld(t);
  const repo = await world.project();
  for (const name of ["a", "b"]) await land(repo, (await completedTask(repo, { [name]: `${name}\n` })).id);
  repo.commit("Soon dropped", { "dropped.txt": "dropped\n" });
  const closed = await checkedTask(repo, { c: "c\n" });
  await repo.muster("task", "close", closed.id);
  const dropped = repo.git("rev-parse", "main");
  repo.git("reset", "--hard", "--quiet", "HEAD~2");
  repo.commit("Instead", { "instead.txt": "instead\n" });
  await completedTask(repo, { d: "d\n" });

  await passTime(world, 1);
  const bases = repo.git("for-each-ref", "--format=%(objectname)", "refs/muster").split("\n");
  assert.deepEqual(bases, [dropped, repo.git("rev-parse", "main")].sort());
  await world.muster("stop");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "--quiet", "--prune=now");
  repo.git("fsck", "--no-dangling");
  await repo.muster("task", "reopen", closed.id);
  assert.equal(world.at((await repo.muster("task", "show", closed.id)).worktree).read("c"), "c\n");
});
