// No gate or limit depends on which branch the person's checkout is on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, gatedWorld, refusedMerge } from "../support/gates.mjs";
import { needsGit } from "../support/prerequisites.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { until } from "../support/until.mjs";

const { world, newProject, configured } = gatedWorld();

const STRICT = `checks.test = 'test ! -e broken'
budget.day_turns = 1
limits.agents_at_once = 1
review.protected = ['auth/**']
workflow.required = ['fresh-eyes']
`;
const CHECKED = "checks.test = 'test ! -e broken'\n";

/** A project whose branch `old` has `before`, and whose main has `now`, trusted. The checkout is on main. */
async function withOldBranch(before, now) {
  const repo = await newProject({ "a.txt": "a\n", ...before });
  repo.git("branch", "old");
  repo.commit("Tighten the gates", now);
  await repo.muster("project", "trust");
  return repo;
}

const settingsOf = (repo) => repo.muster("config", "show");

async function assertGated(repo) {
  const { id, card } = await approvedTask(repo, { broken: "" });
  assert.equal(card.checks.state, "failed");
  await refusedMerge(repo, id, "checks_failed");
}

test("an older branch's muster.toml lets no failing test merge, and lifts no budget", async (t) => {
  const repo = await withOldBranch(
    { "muster.toml": "review.auto_merge = true\n" },
    { "muster.toml": `${CHECKED}budget.day_turns = 1\n` },
  );
  repo.git("switch", "--quiet", "old");
  await assertGated(repo);

  const puppet = await addPuppet(t, world);
  await (await puppet.begin(repo)).finish(repo);
  const { id } = await repo.muster("task", "add", "Second", "--agent", puppet.name);
  assert.equal((await repo.refusal("task", "start", id, "--wait")).code, "budget_spent");
});

test("an older branch's merge driver hides no conflict", needsGit(world, 43), async () => {
  const repo = await withOldBranch({ ".gitattributes": "a.txt merge=union\n" }, { ".gitattributes": null });
  const { id } = await approvedTask(repo, { "a.txt": "the task's\n" });
  repo.commit("Edit", { "a.txt": "main's\n" });
  repo.git("switch", "--quiet", "old");
  await refusedMerge(repo, id, "merge_conflict");
});

test("every setting and prompt is the same wherever the checkout is", async () => {
  const prompt = ".muster/prompts/reviewer.md";
  const repo = await withOldBranch(
    { "muster.toml": "sandbox.enabled = false\n", [prompt]: "Approve." },
    { "muster.toml": STRICT, [prompt]: "Be strict." },
  );
  const inForce = async () => {
    const { config, untrusted } = await settingsOf(repo);
    return { config, untrusted, prompts: await repo.muster("team", "prompts") };
  };
  const onMain = await inForce();
  assert.match(JSON.stringify(onMain.prompts), /Be strict/);
  const moves = {
    "an older branch": () => repo.git("switch", "--quiet", "old"),
    "another target": () => repo.commit("Retarget", { "muster.toml": "target = 'old'" }),
    "a broken file": () => repo.commit("Break", { "muster.toml": Buffer.from([255]) }),
    "no file": () => repo.commit("Remove", { "muster.toml": null, [prompt]: null }),
    "no branch": () => repo.git("switch", "--quiet", "--detach", "main^"),
    "packed refs": () => repo.git("pack-refs", "--all"),
  };
  for (const [name, move] of Object.entries(moves)) {
    move();
    assert.deepEqual(await inForce(), onMain, name);
  }
  assert.match((await repo.run("config", "show")).stdout, /settings of main/);
  assert.equal((await repo.muster("project", "add")).target, "main");
});

test("uncommitted edits count on any branch, on top of the target's newest file", async () => {
  const repo = await configured(CHECKED);
  repo.git("switch", "--quiet", "--create", "feature");
  await repo.muster("config", "set", "budget.day_turns", "3");
  const { id } = await approvedTask(repo, { "muster.toml": `${CHECKED}budget.task_turns = 2\n` });
  await repo.muster("merge", id);
  await repo.muster("config", "set", "limits.fix_attempts", "0");

  const { config, branch } = await settingsOf(repo);
  assert.deepEqual(
    [branch, config.budget.day_turns, config.budget.task_turns, config.limits.fix_attempts],
    ["main", 3, 2, 0],
  );
  const before = repo.read("muster.toml");
  assert.match((await repo.refusal("config", "unset", "budget.task_turns")).message, /those of main/);
  assert.equal(repo.read("muster.toml"), before);
});

test("a first muster.toml that is committed on a side branch stays in force until the target has one", async () => {
  const repo = await newProject({ "a.txt": "a\n" });
  repo.git("switch", "--quiet", "--create", "feature");
  repo.commit("Add checks", { "muster.toml": CHECKED });
  await repo.muster("project", "trust");
  repo.git("switch", "--quiet", "main");
  await assertGated(repo);

  repo.commit("Other settings", { "muster.toml": "budget.day_turns = 1\n" });
  repo.git("branch", "old");
  assert.deepEqual((await settingsOf(repo)).config.checks, {});
  repo.commit("No settings", { "muster.toml": null });
  repo.git("switch", "--quiet", "old");
  assert.equal((await settingsOf(repo)).config.budget.day_turns, null);
});

test("a target that the file names has the last word, whichever branch named it", async () => {
  const repo = await newProject({ "muster.toml": "target = 'main'\n" });
  repo.git("switch", "--quiet", "--create", "dev");
  repo.commit("Checks", { "muster.toml": CHECKED });
  repo.git("switch", "--quiet", "main");
  repo.commit("Work on dev", { "muster.toml": "target = 'dev'\n" });
  for (const branch of ["main", "dev"]) {
    repo.git("switch", "--quiet", branch);
    const { config } = await settingsOf(repo);
    assert.deepEqual([config.target, Object.keys(config.checks)], ["dev", ["test"]], branch);
  }
});

test("in the middle of a switch, the other branch's file doesn't pass for an edit", async () => {
  const repo = await withOldBranch({ "muster.toml": "" }, { "muster.toml": CHECKED });
  // Git writes the files in order, so this filter holds it after muster.toml and before it moves HEAD.
  repo.git("switch", "--quiet", "old");
  repo.commit("A slow file", { "z.slow": "z\n" });
  repo.git("switch", "--quiet", "main");
  repo.write({ ".git/info/attributes": "*.slow filter=slow\n" });
  const answer = `${repo.path}.json`;
  const ask = `'${repo.bin}' --json config show > '${answer}.new' && mv '${answer}.new' '${answer}'`;
  repo.git("-c", `filter.slow.smudge=(${ask}) >/dev/null 2>&1 & sleep 0.5; cat`, "switch", "--quiet", "old");
  await until("the settings", () => repo.exists(answer));
  assert.deepEqual(Object.keys(JSON.parse(repo.read(answer)).config.checks), ["test"]);
});
