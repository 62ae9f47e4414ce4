// The engine and the command line, against plain git and SQLite.

import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { setTimeout as after } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { until } from "../support/until.mjs";
import { addTasks, client, edit, fixture, medians, memory, percentile, timed, times } from "./fixture.mjs";
import { against, report } from "./report.mjs";
import { diffs, reportDiffs, reportIdle, reportStarts, starts } from "./repository.mjs";

const ROUNDS = 7;
const streamer = fileURLToPath(new URL("streamer.sh", import.meta.url));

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
    await reportStarts(world, await fixture(world, "repo"), ROUNDS);
  },

  async diff(world) {
    await reportDiffs(world, await fixture(world, "repo"), ROUNDS, edit);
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
      2 * sqlite + 700,
      "ms",
      `: 2× SQLite's ${sqlite.toFixed(0)} ms, and 0.7 s`,
    );
  },

  async idle(world) {
    const repo = await fixture(world, "repo");
    for (const _ of times(50)) await repo.manualTask();
    await reportIdle(world, "Idle with 50 worktrees");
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
      const [start] = await starts(world, repo, 3);
      const [diff] = await diffs(world, repo, 3, (folder, version) => edit(folder, version, size));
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
    report(
      "Ten times the size: peak memory",
      tenfold.peak,
      150,
      "MiB",
      `; usually ${usual.peak.toFixed(0)} MiB`,
    );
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
