// The command line in a shell: on a real terminal, in a pipe, and under the Tab key.

import assert from "node:assert/strict";
import { once } from "node:events";
import { dirname } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters as uncoloured } from "node:util";
import { addPuppet } from "../support/puppet.mjs";
import { completedTask, numbered, sharedWorld } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { musterBin } from "../support/world.mjs";

const { world, newProject } = sharedWorld();

const ESCAPE = "\x1b";
const onLinux = { skip: process.platform !== "linux" && "it needs util-linux's `script`" };

/** Starts a program with `muster` on its PATH. `ended` gives all that it printed, once it has succeeded. */
function start(repo, program, args, env) {
  const child = world.spawn(program, args, {
    cwd: repo.path,
    env: { ...repo.env, PATH: `${dirname(musterBin)}:${repo.env.PATH}`, TERM: "xterm-256color", ...env },
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      printed += text.replaceAll("\r", "");
    });
  }
  return {
    type: (keys) => child.stdin.write(keys),
    shows: (words) => until(`"${words}" to be printed`, () => uncoloured(printed).includes(words)),
    ended: once(child, "close").then(([status]) => {
      assert.equal(status, 0, printed);
      return printed;
    }),
  };
}

const inBash = (repo, line) => start(repo, "bash", ["-o", "pipefail", "-c", line]).ended;
const onTerminal = (repo, line, env) =>
  start(repo, "script", ["-qec", `stty rows 24 cols 80; ${line}`, "/dev/null"], env);

/** Task 1 has a diff of three lines, and task 2 one that overfills a pipe. */
async function projectWithDiffs() {
  const repo = await newProject();
  await completedTask(repo, { "short.txt": numbered({}, 3) });
  await completedTask(repo, { "long.txt": numbered({}, 3000).replaceAll("\n", `${" and on".repeat(8)}\n`) });
  return repo;
}

test("a terminal gets colour, and a pipe or NO_COLOR gets the same words without", onLinux, async () => {
  const repo = await projectWithDiffs();
  for (const line of ["muster diff 1", "muster task list", "muster --help", "! muster task show 9"]) {
    for (const PAGER of ["", "tee"]) {
      const coloured = await onTerminal(repo, line, { PAGER }).ended;
      assert.ok(coloured.includes(ESCAPE), line);
      assert.equal(await onTerminal(repo, line, { PAGER, NO_COLOR: "1" }).ended, uncoloured(coloured), line);
    }
    assert.ok(!(await inBash(repo, line)).includes(ESCAPE), line);
  }
});

test(
  "a diff goes to the user's pager on a terminal only, and is never lost to a missing one",
  onLinux,
  async () => {
    const repo = await projectWithDiffs();
    const plain = await inBash(repo, "muster diff 1");
    const diff = (env, line = "muster diff 1") => onTerminal(repo, line, { NO_COLOR: "1", ...env }).ended;
    const PAGER = "sed 's/^/paged /'";
    assert.equal(await diff({ PAGER }), plain.replace(/.*\n/g, "paged $&"));
    assert.equal(await diff({ PAGER, MUSTER_PAGER: "cat" }), plain);
    assert.equal(await diff({ PAGER }, "muster diff 1 | cat"), plain);
    assert.equal(await diff({ PAGER: "no-such-pager" }), plain);
    assert.equal(JSON.parse(await diff({ PAGER }, "muster diff 1 --json")).files.length, 1);
    assert.equal(await diff({ PAGER: "head -n 1" }, "muster diff 2"), "long.txt  added\n");
  },
);

test("a reader that leaves early causes no complaint and no failure", async () => {
  const repo = await projectWithDiffs();
  for (const command of ["diff 2", "diff 2 --json", "completions bash", "completions zsh"]) {
    assert.equal((await inBash(repo, `muster ${command} | head -c 1`)).length, 1, command);
  }
  for (const command of ["--help", "task list", "project export"]) {
    assert.equal(await inBash(repo, `exec > >(true); wait $!; muster ${command}`), "", command);
  }
});

test("--wait and --follow say what the agent does while it does it", onLinux, async (t) => {
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  await repo.muster("task", "add", "Retry uploads", "--agent", puppet.name);
  const waiting = onTerminal(repo, "muster task start 1 --wait");
  const turn = await puppet.nextTurn();
  const following = start(repo, "muster", ["task", "log", "1", "--follow"]);

  for (const title of ["Read the uploader", "Run the tests"]) {
    turn.update({ sessionUpdate: "tool_call", toolCallId: title, title, status: "in_progress" });
    await waiting.shows(title);
    turn.update({ sessionUpdate: "tool_call_update", toolCallId: title, status: "completed" });
    await following.shows(title);
  }
  await turn.finish(repo, { "b.txt": "b\n" });
  assert.match(uncoloured(await waiting.ended), /Run the tests.*Completed/s);
  await following.ended;
});

test("Tab in bash completes commands, flags and their values", onLinux, async () => {
  const shell = onTerminal(world, "bash --norc");
  shell.type("source <(muster completions bash)\n");
  for (const [typed, completed] of [
    ["muster review request-c", "review request-changes"],
    ["muster task move 1 --b", "move 1 --before"],
    ["muster task list --column rev", "--column review"],
  ]) {
    shell.type(`${typed}\t`);
    await shell.shows(completed);
    shell.type("\x15");
  }
  shell.type("exit\n");
  await shell.ended;
});

test("a command's help shows its own examples, and needs no engine", async () => {
  const nowhere = world.withEnv({ MUSTER_HOME: `${world.path}/unused` });
  for (const command of ["task add", "task list", "hunk reject", "diff", "search", "project export"]) {
    const { stdout } = await nowhere.run(...command.split(" "), "--help");
    assert.match(stdout, new RegExp(`\nExamples:\n(  muster ${command}\\b.*\n)+$`));
  }
  assert.equal(world.exists("unused"), false);
});
