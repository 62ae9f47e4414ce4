// Puts a script in front of the real git, to do something at one exact step of the engine's work.

import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";

const REAL_GIT = execFileSync("sh", ["-c", "command -v git"]).toString().trim();

/**
 * Call it before the world's engine starts. The function that it returns has `commands` run once, in `folder`,
 * just before the next git whose arguments hold `words`. It returns a function that tells whether they have run.
 */
export function interceptGit(world) {
  const at = (name) => `'${world.path}/intercept/${name}'`;
  world.write({
    "intercept/git": `#!/bin/sh
      if read -r words 2>/dev/null < ${at("words")}; then
        case "$*" in *"$words"*) rm ${at("words")} 2>/dev/null && . ${at("commands")};; esac
      fi
      exec '${REAL_GIT}' "$@"\n`,
  });
  chmodSync(`${world.path}/intercept/git`, 0o755);
  world.env.PATH = `${world.path}/intercept:${world.env.PATH}`;
  return (words, folder, commands) => {
    const own = `(unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd '${folder.path}' && ${commands}) </dev/null >/dev/null 2>&1`;
    world.write({ "intercept/commands": folder === world ? commands : own, "intercept/words": `${words}\n` });
    return () => !world.exists("intercept/words");
  };
}

/** For `commands` that run in the world itself: a power cut at that step. */
export const KILL_ENGINE = 'kill -KILL "$PPID"; exit 1';
