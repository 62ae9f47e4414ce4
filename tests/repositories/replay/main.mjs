import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { musterBin, World } from "../../support/world.mjs";
import { replayCommit } from "./commit.mjs";

const USAGE = `Usage: scripts/replay REPOSITORY [--commits N] [--seed S]

Replays a repository's latest N commits (100 by default, merges apart) as tasks. Rejects a random half of
the hunks, merges, and compares the result with a splice made from plain git. Works on a scratch clone
and a scratch data folder. MUSTER_BIN names the program; by default it is target/debug/muster.`;

function readArguments() {
  const options = {
    commits: { type: "string", default: "100" },
    seed: { type: "string", default: "1" },
    help: { type: "boolean", short: "h" },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    if (positionals.length !== 1) throw new Error("Name one repository.");
    if (!existsSync(positionals[0])) throw new Error(`There is no folder ${positionals[0]}.`);
    if (!/^[1-9]\d*$/.test(values.commits)) throw new Error("--commits takes a number, from 1.");
    if (!existsSync(musterBin)) throw new Error(`There is no ${musterBin}. Run \`cargo build\` first.`);
    return { source: resolve(positionals[0]), ...values };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

async function replay(world, { source, commits: limit, seed }) {
  world.git("clone", "--quiet", "--no-checkout", source, "clone");
  const project = world.at("clone");
  const history = project.git(
    "rev-list",
    "--min-parents=1",
    "--max-parents=1",
    `--max-count=${limit}`,
    "HEAD",
  );
  if (!history) throw new Error(`${source} has no commit with a parent to replay.`);
  const commits = history.split("\n");
  project.git("checkout", "--quiet", "--force", "-B", "main", "HEAD");
  await project.muster("project", "add");

  const totals = { matched: 0, files: 0, hunks: 0, rejected: 0, closed: 0 };
  for (const [index, commit] of commits.entries()) {
    if (interrupted) break;
    if (process.stderr.isTTY) process.stderr.write(`${index + 1} of ${commits.length}\r`);
    try {
      const counts = { matched: 1, ...(await replayCommit(project, commit, seed)) };
      for (const name of Object.keys(totals)) totals[name] += counts[name];
    } catch (error) {
      if (!interrupted) console.log(`${commit}: ${error.message}`);
    }
  }
  const { matched, files, hunks, rejected, closed } = totals;
  console.log(`${matched} of ${commits.length} commits matched, with seed ${seed}.`);
  console.log(`They changed ${files} files in ${hunks} hunks, of which ${rejected} were rejected.`);
  console.log(`${matched - closed} merged, and ${closed} closed with nothing left to merge.`);
  return matched === commits.length;
}

const request = readArguments();
const world = new World();
// The engine outlives a Ctrl-C, so the loop must end by itself and stop it.
let interrupted = false;
process.on("SIGINT", () => {
  interrupted = true;
});
try {
  process.exitCode = (await replay(world, request)) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await world.dispose();
}
