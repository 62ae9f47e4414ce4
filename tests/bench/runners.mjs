// Agents on an SSH host: what it adds to a turn, against plain git, and what many at once cost the engine.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism, setPriority } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as after } from "node:timers/promises";
import { output, processes } from "../support/runners/machine.mjs";
import { needsSshd, startSshBed } from "../support/runners/ssh.mjs";
import { until } from "../support/until.mjs";
import { client, filesOf, fixture, medians, memory, percentile, rest, timed, times } from "./fixture.mjs";
import { against, report } from "./report.mjs";
import { command } from "./repository.mjs";

const ROUNDS = 15;
const AGENTS = Number(process.env.MUSTER_BENCH_AGENTS ?? 200);
const START_MS = 300_000;
const MEASURED_MS = 40_000;
const [EDITED] = Object.keys(filesOf([0], 0));

const note = (work, figure) => console.log(`| ${work} | ${figure} | | |`);

/** Adds the runner `far`, and the agent `editor` with `pace` as its pause. Gives nothing where no host can be made. */
async function startHost(world, slots, ...pace) {
  const { skip } = needsSshd();
  if (skip) return note("Agents on an SSH host", `Left out: ${skip}`);
  const bed = await startSshBed(world);
  // A real host has processors of its own. This one shares the engine's, so it runs at nice 19. Where Linux
  // groups processes by session, nice ranks them only within one, so it is also kept to half of the processors.
  const settings = join(dirname(bed.home.path), "sshd_config");
  for (const { pid } of processes().filter((each) => each.command.includes(settings))) {
    setPriority(pid, 19);
    await output("taskset", ["--pid", "--cpu-list", `0-${Math.ceil(availableParallelism() / 2) - 1}`, pid]);
  }
  assert.equal(await bed.run("nice"), "19");

  bed.shared.write({ "editor.sh": readFileSync(new URL("editor.sh", import.meta.url)) });
  const editor = ["sh", join(bed.shared.path, "editor.sh"), EDITED, ...pace];
  await world.muster("agent", "add", "editor", "--no-sandbox", "--", ...editor);
  await world.muster("runner", "add", "far", ...bed.addArguments, "--slots", slots);
  return bed;
}

/** Starts a task, and gives a function that times a follow-up until its edit is in the worktree here. */
async function followUps(repo, api, runner) {
  const { id } = await api("POST", "/tasks", { title: "A task", agent: "editor", runner });
  const act = async (action) => {
    await api("POST", `/tasks/${id}/actions`, action);
    return api("GET", `/tasks/${id}/wait`);
  };
  const worktree = repo.at((await act({ action: "start" })).worktree);
  return async () => {
    const before = worktree.read(EDITED);
    const time = await timed(() => act({ action: "followUp", text: "One more line" }));
    assert.match(worktree.read(EDITED).slice(before.length), /^\/\/ \S+\n$/);
    return time;
  };
}

/** Gives a function that times the push of such an edit to the host, and its fetch by a clone that lacks it. */
async function roundTrips(world, repo, bed) {
  await bed.run("git init --quiet --bare plain.git");
  const [sender, receiver] = ["sender", "receiver"].map((name) => {
    world.git("clone", "--quiet", repo.path, name);
    world.at(name).git("remote", "add", "far", "far:plain.git");
    return world.at(name);
  });
  sender.git("push", "--quiet", "far", "main");
  receiver.git("fetch", "--quiet", "far");
  return async (env = {}) => {
    const commit = sender.commit("A line", { [EDITED]: `${sender.read(EDITED)}// ${randomUUID()}\n` });
    const push = await command(sender.withEnv(env), "git", "push", "far", "main");
    const fetch = await command(receiver.withEnv(env), "git", "fetch", "far");
    assert.equal(receiver.git("rev-parse", "far/main"), commit);
    return push + fetch;
  };
}

/** Asks for each of `routes` in turn, of one task after another, and gives each route's times. */
async function latencies(api, routes) {
  const samples = routes.map(() => []);
  for (let round = 0, end = performance.now() + MEASURED_MS; performance.now() < end; round++) {
    for (const [at, route] of routes.entries()) {
      samples[at].push(await timed(() => api("GET", route.replace("ID", (round % AGENTS) + 1))));
      await after(10);
    }
  }
  return samples;
}

/** Milliseconds on the clock, of the process's own processor time, and of its ended children's. */
function clocks(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").map(Number);
  return [performance.now(), 10 * (fields[11] + fields[12]), 10 * (fields[13] + fields[14])];
}

/** The proportional set size of each `ssh` that the process has running. */
function sshSizes(pid) {
  const clients = processes().filter((each) => each.parent === pid && /^\S*\bssh /.test(each.command));
  return clients.flatMap((each) => {
    try {
      return memory(each.pid, "smaps_rollup", "Pss");
    } catch {
      // It has ended meanwhile.
      return [];
    }
  });
}

/** No agent ends its turn by itself, so each turn that has ended was lost. */
async function lostTurns(api) {
  let lost = 0;
  for (const index of times(AGENTS)) {
    const { events } = await api("GET", `/tasks/${index + 1}/timeline`);
    lost += events.filter(({ what }) => what.kind === "turnEnded").length;
  }
  return lost;
}

async function emptyDiffs(api) {
  let empty = 0;
  for (const index of times(AGENTS)) {
    const { diff } = await api("GET", `/tasks/${index + 1}/diff/summary`);
    if (diff.files.length === 0) empty++;
  }
  return empty;
}

export const RUNNER_PARTS = {
  async remote(world) {
    const bed = await startHost(world, 1);
    if (!bed) return;
    const repo = await fixture(world, "repo");
    const api = await client(world, repo);
    const [here, there] = [await followUps(repo, api, "local"), await followUps(repo, api, "far")];
    const roundTrip = await roundTrips(world, repo, bed);
    const socket = join(world.path, "master");
    world.spawn("ssh", ["-MN", "-S", socket, "far"], { stdio: "ignore" });
    await until("ssh's master connection", () => world.exists(socket));
    const sharedTrip = () => roundTrip({ GIT_SSH_COMMAND: `ssh -S '${socket}'` });

    const [local, remote, git, shared] = await medians(ROUNDS, async () => {
      const round = [];
      for (const measure of [here, there, roundTrip, sharedTrip]) {
        await rest(world);
        round.push(await measure());
      }
      return round;
    });
    const added = remote - local;
    against("What an SSH host adds to a warm turn", added, 1.5, git, "`git push` and `git fetch`");
    const ratio = (baseline) => `${(added / baseline).toFixed(2)}× git's ${baseline.toFixed(0)} ms`;
    note("The same", ratio(git));
    note("The same, when git has a ControlMaster open", ratio(shared));
    note("The whole turn", `${remote.toFixed(0)} ms there, ${local.toFixed(0)} ms here`);
  },

  async fleet(world) {
    const bed = await startHost(world, AGENTS, 3);
    if (!bed) return;
    // It is small, since both copies of every worktree are on one disk.
    const files = { ...filesOf(times(100), 0), "muster.toml": `limits.agents_at_once = ${AGENTS}\n` };
    const repo = await world.project(files);
    await repo.muster("project", "trust");
    const api = await client(world, repo);
    const { pid } = await world.muster("status");
    for (const _ of times(AGENTS))
      await api("POST", "/tasks", { title: "A task", agent: "editor", runner: "far" });

    await bed.run("touch working");
    const working = () => new Set(bed.home.read("working").match(/.+/g)).size;
    const start = await timed(async () => {
      for (const index of times(AGENTS))
        await api("POST", `/tasks/${index + 1}/actions`, { action: "start" });
      // A row says if some never begin.
      await until("all agents to work", () => working() === AGENTS, START_MS).catch(() => {});
    });
    note(`Start ${AGENTS} agents on an SSH host`, `${(start / 1000).toFixed(1)} s`);
    report("Agents that had not begun by then", AGENTS - working(), 0, "");

    const routes = { "A card": "/tasks/ID", "The board": "/board", "A diff": "/tasks/ID/diff/summary" };
    const before = clocks(pid);
    const samples = await latencies(api, Object.values(routes));
    const [elapsed, own, children] = clocks(pid).map((time, at) => time - before[at]);
    const spread = (some) =>
      `p50 ${percentile(some, 0.5).toFixed(1)} ms, p99 ${percentile(some, 0.99).toFixed(1)} ms, of ${some.length}`;
    report(`${AGENTS} remote agents: API p99`, percentile(samples.flat(), 0.99), 50, "ms");
    note("All requests", spread(samples.flat()));
    for (const [at, name] of Object.keys(routes).entries()) note(name, spread(samples[at]));

    const resident = memory(pid, "status", "VmRSS").toFixed(0);
    report("The engine's peak memory", memory(pid, "status", "VmHWM"), 300, "MiB", `; now ${resident} MiB`);
    const share = (time) => `${((100 * time) / elapsed).toFixed(0)}%`;
    note("Its share of one processor", `${share(own)}, and ${share(children)} in short runs of git and ssh`);
    const count = (folder) => readdirSync(`/proc/${pid}/${folder}`).length;
    note("Its open files and threads", `${count("fd")} and ${count("task")}`);
    const sizes = sshSizes(pid);
    const total = sizes.reduce((sum, size) => sum + size, 0);
    note("Its `ssh` processes", `${sizes.length}, with ${total.toFixed(0)} MiB in all`);
    report("Turns that were lost", await lostTurns(api), 0, "");
    report("Agents of which no edit has arrived", await emptyDiffs(api), 0, "");
  },
};
