// The same measurements in Linux's source, from Debian's package, with ten open tasks.

import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readdirSync } from "node:fs";
import { times } from "./fixture.mjs";
import { reportDiffs, reportIdle, reportStarts } from "./repository.mjs";

const ROUNDS = 3;

async function linuxProject(world) {
  const archive = readdirSync("/usr/src").find((name) => /^linux-source-.*\.tar\.xz$/.test(name));
  const repo = world.at("linux");
  mkdirSync(repo.path);
  execFileSync("tar", ["-xf", `/usr/src/${archive}`, "--strip-components=1", "-C", repo.path]);
  // Debian adds rules that ignore all but its own packaging.
  repo.write({ ".gitignore": repo.read(".gitignore").replace(/^\/\*$/m, "") });
  repo.git("init", "--quiet");
  repo.git("-c", "core.compression=1", "-c", "core.bigFileThreshold=1", "add", "--all", "--force");
  repo.commit("Linux");
  repo.project = await repo.muster("project", "add");
  return repo;
}

export const LINUX_PARTS = {
  async linux(world) {
    const repo = await linuxProject(world);
    const files = repo.git("ls-files").split("\n");
    console.log(`| **Linux: ${files.length} files** | | | |`);
    const edited = files.filter((path) => /^drivers\/.*\.c$/.test(path)).slice(0, 500);
    const edit = (folder, version) => {
      for (const path of edited) appendFileSync(`${folder.path}/${path}`, `int v${version};\n`.repeat(10));
    };
    // The measurements start the other five.
    for (const _ of times(5)) await repo.manualTask();
    await reportStarts(world, repo, ROUNDS);
    await reportDiffs(world, repo, ROUNDS, edit);
    await reportIdle(world, "Idle with ten tasks");
  },
};
