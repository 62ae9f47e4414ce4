// What is measured in a repository of any size, against plain git.

import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { setTimeout as after } from "node:timers/promises";
import { client, medians, memory, rest, ticks, timed } from "./fixture.mjs";
import { against, report } from "./report.mjs";

/** As a script would run it, with the output thrown away. */
export const command = (folder, program, ...args) =>
  timed(() =>
    execFileSync(program, args.map(String), { cwd: folder.path, env: folder.env, stdio: "ignore" }),
  );

/** Gives the times of a start that finds a spare, and of git's. */
export async function starts(world, repo, rounds) {
  await repo.manualTask();
  return medians(rounds, async (round) => {
    const { id } = await repo.muster("task", "add", "A task");
    await rest(world);
    const git = await command(repo, "git", "worktree", "add", "-b", `b${round}`, `${repo.path}-${round}`);
    const ours = await command(repo, repo.bin, "task", "start", id, "--manual");
    await rest(world);
    return [ours, git];
  });
}

/** `edit(folder, version)` writes the change. Gives pairs of our time and git's: new, unchanged, and after one edit. */
export async function diffs(world, repo, rounds, edit) {
  const { id, worktree } = await repo.manualTask();
  const api = await client(world, repo);
  repo.git("worktree", "add", "--quiet", "-b", "plain", `${repo.path}-plain`);
  const plain = world.at(`${repo.path}-plain`);
  const [add, diff] = [
    () => command(plain, "git", "add", "-A"),
    () => command(plain, "git", "diff", "--cached"),
  ];
  const whole = () => command(repo, repo.bin, "diff", id, "--json");
  return medians(rounds, async (round) => {
    // Each side gets text of its own, or the second would find its objects written.
    edit(plain, 2 * round + 1);
    await rest(world);
    const [added, compared] = [await add(), await diff()];
    edit(worktree, 2 * round + 2);
    const fresh = await whole();
    await rest(world);
    const again = await whole();

    const [one] = plain.git("diff", "--cached", "--name-only").split("\n");
    appendFileSync(`${plain.path}/${one}`, "One more line\n");
    const gitAfterOne = (await add()) + (await diff());
    appendFileSync(`${worktree.path}/${one}`, "One more line\n");
    const afterOne = await timed(async () => {
      const { diff: summary } = await api("GET", `/tasks/${id}/diff/summary`);
      await api(
        "GET",
        `/tasks/${id}/diff/page?${new URLSearchParams({ revision: summary.revision, path: one })}`,
      );
    });
    return [fresh, added + compared, again, compared, afterOne, gitAfterOne];
  });
}

export async function reportStarts(world, repo, rounds) {
  const [ours, git] = await starts(world, repo, rounds);
  against("Start a task, with a spare", ours, 0.25, git, "`git worktree add`");
}

export async function reportDiffs(world, repo, rounds, edit) {
  const [fresh, both, again, diff, afterOne, gitAfterOne] = await diffs(world, repo, rounds, edit);
  const addAndDiff = "`git add -A` and `git diff --cached`";
  against("The diff after one file's edit, to its first page", afterOne, 0.5, gitAfterOne, addAndDiff);
  against("`muster diff --json` after edits", fresh, 1.1, both, addAndDiff);
  against("The same, unchanged", again, 0.5, diff, "`git diff --cached`");
}

export async function reportIdle(world, name) {
  await rest(world);
  const { pid } = await world.muster("status");
  // Unused threads end after ten seconds.
  await after(12_000);
  const before = ticks(pid);
  await after(10_000);
  report(`${name}: resident memory`, memory(pid, "status", "VmRSS"), 20, "MiB");
  report("Of that, not backed by a file", memory(pid, "status", "RssAnon"), 20, "MiB");
  report("Its processor time in 10 s, with its children's", (ticks(pid) - before) * 10, 0, "ms");
}
