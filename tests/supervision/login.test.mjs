// Started from a menu, Muster has none of what the person's profile sets.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, outputOf, script } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { createWorld } from "../support/world.mjs";

test("the profile's variables reach checks, agents, and git's filters and hooks; its secrets only git", async (t) => {
  const world = createWorld(t, { env: { SHELL: "/bin/bash" } });
  const profile = `echo Welcome\nexport PATH="$HOME/tools:${world.env.PATH}" FLAVOUR=mint DEPLOY_TOKEN=made-up\n`;
  world.write({ "home/.bash_profile": profile });
  script(world, "home/tools/shout", "tr a-z A-Z");
  const repo = await world.project({ "muster.toml": "checks.test = 'echo $FLAVOUR/$DEPLOY_TOKEN'" });
  await repo.muster("project", "trust");
  repo.git("config", "filter.shout.clean", "shout");
  repo.write({ ".git/info/attributes": "*.loud filter=shout\n" });
  script(repo, ".git/hooks/post-merge", `echo $FLAVOUR/$DEPLOY_TOKEN > ${world.path}/hook`);
  const isSandboxed = (await world.muster("sandbox", "show")).problem === null;

  const { id } = await approvedTask(repo, { "a.loud": "quiet\n" });
  await repo.muster("merge", id);
  assert.equal(repo.git("show", "main:a.loud"), "QUIET");
  assert.equal(world.read("hook"), "mint/made-up\n");
  assert.equal(await outputOf(repo, id, "test"), isSandboxed ? "mint/\n" : "mint/made-up\n");

  const { env } = await (await addPuppet(t, world)).begin(repo);
  assert.deepEqual([env.FLAVOUR, env.NO_PROXY], ["mint", "127.0.0.1,localhost"]);
});
