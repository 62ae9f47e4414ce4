// What a real agent has of its own folder in the sandbox.

import assert from "node:assert/strict";
import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { skipWithoutSandbox } from "../support/prerequisites.mjs";
import { AGENTS } from "./support/agents.mjs";
import { createBench, handIn } from "./support/bench.mjs";

/** In the home folder. `linked` is a setting that the person keeps elsewhere, and `missing` one that they lack. */
const FILES = {
  claude: {
    folder: ".claude",
    linked: "CLAUDE.md",
    missing: "settings.json",
    signIn: ".claude/.credentials.json",
  },
  codex: { folder: ".codex", linked: "AGENTS.md", missing: "hooks.json", signIn: ".codex/auth.json" },
  opencode: {
    folder: ".config/opencode",
    linked: "AGENTS.md",
    missing: "opencode.jsonc",
    signIn: ".local/share/opencode/auth.json",
  },
  gemini: { folder: ".gemini", linked: "GEMINI.md", missing: "skills/a", signIn: ".gemini/oauth_creds.json" },
};

const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

for (const agent of AGENTS) {
  test(`${agent.title} can write its sign-in and no setting, and reads no other conversation`, async (t) => {
    const { folder, linked, missing, signIn } = FILES[agent.name];
    const { home, repo, model, work, world } = await createBench(t, agent);
    if (await skipWithoutSandbox(t, world)) return;
    home.write({
      [`${folder}/${linked}`]: "Be brief.\n",
      [signIn]: "{}",
      [`${folder}/history.jsonl`]: "Earlier",
    });
    renameSync(`${home.path}/${folder}/${linked}`, `${home.path}/dotfile`);
    symlinkSync(`${home.path}/dotfile`, `${home.path}/${folder}/${linked}`);
    const before = filesIn(home.path);

    const attempt = (name, command) => `if (${command}) >/dev/null 2>&1; then echo ${name}; fi`;
    const script = [
      "PATH=/usr/bin:/bin",
      attempt("read-setting", `grep brief ~/${folder}/${linked}`),
      attempt("wrote-setting", `echo x >> ~/${folder}/${linked} || rm ~/${folder}/${linked}`),
      attempt("wrote-missing-setting", `echo x > ~/${folder}/${missing}`),
      attempt("read-history", `grep Earlier ~/${folder}/history.jsonl`),
      attempt("read-other-task", "grep -rs 'Try thric[e]' ~"),
      attempt("wrote-sign-in", `echo '{ }' > ~/${signIn}`),
    ].join("\n");
    model.script(...handIn(agent, "Done."));
    await work("task", "start", 1);

    repo.commit("Probe", { "probe.sh": script });
    await repo.muster("task", "add", "Look around", "--agent", agent.name);
    model.script(agent.shell("sh probe.sh > seen.txt"), { text: "I have looked." });
    const { worktree } = await work("task", "start", 2);
    assert.equal(repo.at(worktree).read("seen.txt"), "read-setting\nwrote-sign-in\n");
    assert.deepEqual([home.read("dotfile"), home.read(signIn)], ["Be brief.\n", "{ }\n"]);
    assert.deepEqual(filesIn(home.path), before);
  });
}
