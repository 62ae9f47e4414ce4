// Follows docs/tutorial.md as a reader would. Its test and its pictures both use this.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { musterBin, projectRoot } from "./world.mjs";

/** For the world. It takes the pauses out of the demo's agent, and keeps npm off the network. */
export const TUTORIAL_ENV = { MUSTER_DEMO_FAST: "1", npm_config_update_notifier: "false" };

const DATA_FOLDER = ".local/share/muster";
const COMMAND_TIMEOUT_MS = 120_000;
const BLOCK_OR_PICTURE = /^```console\n(?<block>[^`]*)^```$|^!\[.*\]\(images\/(?<picture>.+)\)$/gm;

/**
 * Runs each command of the tutorial's `console` blocks, and asserts that it prints what the page shows.
 * Calls `atPicture` with the file's name wherever the page has a picture.
 */
export async function followTutorial(world, atPicture = () => {}) {
  const terminal = new Terminal(world);
  const page = readFileSync(join(projectRoot, "docs/tutorial.md"), "utf8");
  for (const { groups } of page.matchAll(BLOCK_OR_PICTURE)) {
    if (groups.picture) {
      await atPicture(groups.picture);
      continue;
    }
    for (const { command, shown } of commandsIn(groups.block)) {
      const printed = await terminal.run(command);
      assert.match(printed, patternOf(shown), `\`${command}\` printed:\n${printed}`);
    }
  }
}

function commandsIn(block) {
  const entries = block.split(/^\$ /m).slice(1);
  return entries.map((entry) => {
    const [command, ...shown] = entry.trimEnd().split("\n");
    return { command, shown };
  });
}

/** A line that is only `…` stands for any lines. Within a line, it stands for any text. */
function patternOf(lines) {
  const patterns = lines.map((line) => {
    if (line === "…") return "(.*\\n)*";
    const literal = line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return `${literal.replaceAll("…", ".*")}\\n`;
  });
  return new RegExp(`^${patterns.join("")}$`);
}

/** A shell that remembers its folder between commands, and prints paths as the tutorial does. */
class Terminal {
  #world;
  #folder;

  constructor(world) {
    this.#world = world;
    this.#folder = world.home;
    // The tutorial names the usual data folder, and a world has its own.
    const usual = join(world.home, DATA_FOLDER);
    mkdirSync(dirname(usual), { recursive: true });
    symlinkSync(world.musterHome, usual);
  }

  /** Gives all that the command printed, and throws if it fails. */
  async run(command) {
    const { env, home, musterHome } = this.#world;
    // The command's errors join its output, which leaves standard error free for the folder.
    const script = `{ ${command}; } 2>&1 && pwd >&2`;
    const { stdout, stderr } = await promisify(execFile)("sh", ["-c", script], {
      cwd: this.#folder,
      env: { ...env, PATH: `${dirname(musterBin)}:${env.PATH}` },
      timeout: COMMAND_TIMEOUT_MS,
    }).catch((failure) => assert.fail(`\`${command}\` failed:\n${failure.stdout}`));
    this.#folder = stderr.trimEnd();
    return stdout.replaceAll(musterHome, `~/${DATA_FOLDER}`).replaceAll(home, "~");
  }
}
