// The engine and the command line, against plain git and SQLite.

import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { setTimeout as after } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { until } from "../support/until.mjs";
import {
  addTasks,
  client,
  edit,
  fixture,
  medians,
  memory,
  percentile,
  rest,
  ticks,
  timed,
  times,
} from "./fixture.mjs";
import { against, report } from "./report.mjs";

const ROUNDS = 7;
const streamer = fileURLToPath(new URL("streamer.sh", import.meta.url));

/** As a script would run it, with the output thrown away. */
const command = (folder, program, ...args) =>
  timed(() =>
    execFileSync(program, args.map(String), { cwd: folder.path, env: folder.env, stdio: "ignore" }),
  );

async function starts(world, repo, rounds) {
  return medians(rounds, async (round) => {
    const { id } = await repo.muster("task", "add", "A task");
    await rest(world);
    const git = await command(repo, "git", "worktree", "add", "-b", `b${round}`, `${repo.path}-${round}`);
    return [await command(repo, repo.bin, "task", "start", id, "--manual"), git];
  });
}

async function diffs(world, repo, rounds, size = 1) {
  const { id, worktree } = await repo.manualTask();
  repo.git("worktree", "add", "--quiet", "-b", "plain", `${repo.path}-plain`);
  const plain = world.at(`${repo.path}-plain`);
  return medians(rounds, async (round) => {
    // Each side gets text of its own, or the second would find its objects written.
    edit(plain, 2 * round + 1, size);
    await rest(world);
    const [add, diff] = [
      await command(plain, "git", "add", "-A"),
      await command(plain, "git", "diff", "--cached"),
    ];
    edit(worktree, 2 * round + 2, size);
    const fresh = await command(repo, repo.bin, "diff", id, "--json");
    await rest(world);
    return [fresh, add + diff, await command(repo, repo.bin, "diff", id, "--json"), diff];
  });
}

async function latency(api, count) {
  const samples = [];
  for (const _ of times(count)) {
    samples.push(await timed(() => api("GET", "/tasks/1")));
    await after(10);
  }
  return percentile(samples, 0.99);
}

export const ENGINE_PARTS = {
  async start(world) {
    const [ours, git] = await starts(world, await fixture(world, "repo"), ROUNDS);
    against("Start a task", ours, 1.25, git, "`git worktree add`");
  },

  async diff(world) {
    const [fresh, both, again, diff] = await diffs(world, await fixture(world, "repo"), ROUNDS);
    against("`muster diff --json` after edits", fresh, 1.2, both, "`git add -A` and `git diff --cached`");
    against("The same, unchanged", again, 1, diff, "`git diff --cached`");
  },

  async create(world) {
    const repo = await world.project();
    const setup =
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS t (title);";
    const input = setup + "INSERT INTO t VALUES ('Task');".repeat(1000);
    const [ours, sqlite] = await medians(3, async () => [
      await addTasks(world, repo, 1000),
      await timed(() => execFileSync("sqlite3", [`${world.path}/baseline.db`], { input })),
    ]);
    report(
      "Create 1,000 tasks",
      ours,
      2 * sqlite + 1000,
      "ms",
      `: 2× SQLite's ${sqlite.toFixed(0)} ms, and 1 s`,
    );
  },

  async idle(world) {
    const repo = await fixture(world, "repo");
    for (const _ of times(50)) await repo.manualTask();
    await rest(world);
    const { pid } = await world.muster("status");
    // Spare threads end after ten seconds.
    await after(12_000);
    const before = ticks(pid);
    await after(10_000);
    report("Idle with 50 worktrees: resident memory", memory(pid, "status", "VmRSS"), 20, "MiB");
    report("Of that, not backed by a file", memory(pid, "status", "RssAnon"), 20, "MiB");
    report("Its processor time in 10 s, with its children's", (ticks(pid) - before) * 10, 0, "ms");
  },

  async stream(world) {
    const repo = await world.project({ "muster.toml": "limits.agents_at_once = 50\n" });
    await repo.muster("project", "trust");
    const api = await client(world, repo);
    await world.muster("agent", "add", "streamer", "--no-sandbox", "--", "sh", streamer, 10, 0.2);
    for (const _ of times(50)) await api("POST", "/tasks", { title: "A task", agent: "streamer" });
    const idle = await latency(api, 500);
    for (const index of times(50)) await api("POST", `/tasks/${index + 1}/actions`, { action: "start" });
    await until("the last agent to stream", async () => (await api("GET", "/tasks/50/log")).size > 1000);
    const busy = await latency(api, 500);
    const { tasks } = await api("GET", "/tasks");
    report(
      "50 agents streaming: API p99",
      busy,
      Math.max(3 * idle, 50),
      "ms",
      `; idle ${idle.toFixed(1)} ms`,
    );
    report(
      "The engine's peak memory",
      memory((await world.muster("status")).pid, "status", "VmHWM"),
      150,
      "MiB",
    );
    report("Agents that failed", tasks.filter(({ run }) => run.state !== "running").length, 0, "");
  },

  async scale(world) {
    const measure = async (size) => {
      await world.muster("stop");
      const repo = await fixture(world, `size-${size}`, size);
      const api = await client(world, repo);
      const [[start], [diff]] = [await starts(world, repo, 3), await diffs(world, repo, 3, size)];
      const create = await addTasks(world, repo, 1000 * size);
      const [list] = await medians(ROUNDS, async () => [await timed(() => api("GET", "/tasks"))]);
      return {
        start,
        diff,
        create,
        list,
        peak: memory((await world.muster("status")).pid, "status", "VmHWM"),
      };
    };
    const [usual, tenfold] = [await measure(1), await measure(10)];
    const names = { start: "start", diff: "diff", create: "create 10,000 tasks", list: "list them" };
    for (const [key, name] of Object.entries(names)) {
      against(`Ten times the size: ${name}`, tenfold[key], 10, usual[key], "the usual size");
    }
    report("Ten times the size: peak memory", tenfold.peak, 10 * usual.peak, "MiB", ": 10× the usual size");
  },

  async log(world) {
    const repo = await world.project();
    const api = await client(world, repo);
    await world.muster("agent", "add", "streamer", "--no-sandbox", "--", "sh", streamer, 1000, 0.05);
    const { uuid } = await api("POST", "/tasks", { title: "A task", agent: "streamer", start: true });
    await until("a megabyte of log", async () => (await api("GET", "/tasks/1/log")).size > 1e6);
    await repo.muster("task", "stop", 1);
    const open = () =>
      medians(51, async () => [
        await timed(() => Promise.all([api("GET", "/tasks/1"), api("GET", "/tasks/1/log")])),
      ]);
    const [[short], file] = [await open(), `${world.musterHome}/logs/agents/${uuid}.jsonl`];
    for (const lines = readFileSync(file); statSync(file).size < 1e9; ) appendFileSync(file, lines);
    against("Open a task with 1 GB of log", (await open())[0], 1.5, short, "with 1 MB");
  },
};
