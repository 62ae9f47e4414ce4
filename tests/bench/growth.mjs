// What agents leave behind, at a usual size and at ten times that. No cost may grow faster than the work.

import { truncateSync } from "node:fs";
import { numbered } from "../support/tasks.mjs";
import { medians, memory, rest, timed, times } from "./fixture.mjs";
import { against, report } from "./report.mjs";
import { command } from "./repository.mjs";

/** Twice what a linear cost would give, to allow for noise. A quadratic one gives 100. */
const LINEAR = 20;
const FLAT = 2;

const median = async (work) => (await medians(3, async (round) => [await work(round)]))[0];

async function compare(work, factor, measure, usual) {
  const baseline = await measure(usual);
  against(work, await measure(10 * usual), factor, baseline, "a tenth of that");
}

export const GROWTH_PARTS = {
  async forecast(world) {
    const measure = async (tasks) => {
      const repo = await world.project({ "a.txt": numbered({}, 300) }, { name: `tasks-${tasks}` });
      for (const index of times(tasks)) {
        repo.commit("Between their bases", { "b.txt": `${index}` });
        (await repo.manualTask()).worktree.write({ "a.txt": numbered({ [3 * index + 1]: "edited" }, 300) });
      }
      return median(async (round) => {
        await rest(world);
        repo.commit("Unrelated", { "c.txt": `${round}` });
        return command(repo, repo.bin, "task", "show", 1);
      });
    };
    await compare("`task show` after a commit, with 80 tasks in one file", LINEAR, measure, 8);
  },

  async hunks(world) {
    const linesOf = (hunks, word) =>
      times(hunks)
        .map((at) => `${word} ${at}\nkept ${at}\n`)
        .join("");
    const tasks = new Map();
    const diffTime = ({ repo, id }) => median(() => command(repo, repo.bin, "diff", id, "--json"));
    const accepted = async (hunks) => {
      const repo = await world.project({ "a.txt": linesOf(hunks, "old") }, { name: `hunks-${hunks}` });
      const { id, worktree } = await repo.manualTask();
      worktree.write({ "a.txt": linesOf(hunks, "new") });
      await command(repo, repo.bin, "diff", id, "--json");
      await repo.muster("hunk", "accept", id, "--rest");
      tasks.set(hunks, { repo, id, worktree });
      return diffTime({ repo, id });
    };
    await compare("A diff with 50,000 accepted hunks in one file", LINEAR, accepted, 5000);

    const displaced = async (hunks) => {
      const { repo, id, worktree } = tasks.get(hunks);
      repo.commit("Without the file", { "a.txt": null });
      worktree.git("reset", "--quiet", "--hard", "main");
      return diffTime({ repo, id });
    };
    await compare("The same, once the target has deleted that file", LINEAR, displaced, 5000);
  },

  async bulk(world) {
    const repo = await world.project();
    const withFile = async (megabytes) => {
      const { id, worktree } = await repo.manualTask();
      worktree.write({ "dump.bin": "" });
      truncateSync(`${worktree.path}/dump.bin`, megabytes << 20);
      await rest(world);
      return median(() => timed(() => repo.run("diff", id)));
    };
    await compare("A diff beside an untracked file of 200 MiB", FLAT, withFile, 20);
    against("Refusing one of 1 GiB", await withFile(1024), FLAT, await withFile(20), "a diff beside 20 MiB");

    const { worktree } = await repo.manualTask();
    const { pid } = await world.muster("status");
    const save = async (round) => {
      worktree.write({ "work.txt": `${round}\n` });
      await rest(world);
    };
    for (const log of times(7)) worktree.write({ [`logs/${log}.log`]: `${log} served\n`.repeat(3_400_000) });
    await save("first");
    const before = memory(pid, "status", "VmHWM");
    for (const round of times(6)) await save(round);
    const peak = memory(pid, "status", "VmHWM");
    report(
      "Peak memory after six saves beside 214 MB of logs",
      peak,
      1.1 * before,
      "MiB",
      ": 1.1× before them",
    );
  },
};
