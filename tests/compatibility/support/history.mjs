// What a person did with a release to make the recorded board.

import assert from "node:assert/strict";
import { settled } from "../../support/puppet.mjs";
import { completedTask, decide, land, numbered } from "../../support/tasks.mjs";
import { BUG, CHECKS, finds, PROJECT, REPRO } from "../../support/workflow-sample.mjs";
import { report } from "../../support/workflows.mjs";
import { ADD_TODO, AGENT, TASK } from "./board.mjs";

const SETTINGS = `${CHECKS}run.web = "sleep 600"

[worktree]
setup = "echo Ready"
teardown = "echo Gone"
ports = ["web"]

[sandbox]
writable = ["~/build-cache"]
`;

export async function makeHistory(world, hold) {
  const repo = await world.project({ ...PROJECT, "a.txt": numbered(), "muster.toml": SETTINGS });
  await repo.muster("project", "trust");
  await repo.muster("team", "trio", "--agent", AGENT);
  await repo.muster(
    "member",
    "add",
    "reviewer",
    "--agent",
    AGENT,
    "--role",
    "reviewer",
    "--rubric",
    "Be strict",
  );
  await repo.muster("member", "edit", "dev-2", "--permissions", "ask", "--instructions", "Be brief.");
  await endedTasks(repo);
  await waitingTasks(world, repo);
  await reviewedTasks(world, repo);
  await agentsTasks(repo, hold);
  await blockedRun(repo, hold);
  await proposedGoal(repo, hold);
  assert.equal((await repo.muster("task", "list")).tasks.at(-1).id, TASK.second);
  return repo;
}

async function complete(repo, title, files) {
  const task = await completedTask(repo, files, title);
  await repo.muster("check", task.id, "--wait");
  return task;
}

async function endedTasks(repo) {
  await land(repo, (await complete(repo, "Add a licence", { LICENSE: "MIT\n" })).id);
  await repo.muster("task", "close", (await complete(repo, "Try a rewrite", { "new.sh": "true\n" })).id);
  await repo.muster("task", "delete", (await complete(repo, "Keep notes", { "notes.txt": "A note\n" })).id);
}

async function waitingTasks(world, repo) {
  const { worktree } = await repo.manualTask("Count further");
  worktree.commit("Begin", { "committed.txt": "Committed\n" });
  worktree.write({ "loose.txt": "Not committed\n" });
  await repo.muster("diff", TASK.inProgress);

  await repo.muster(...ADD_TODO);
  world.write({ "outline.txt": "An outline\n" });
  await repo.muster("task", "attach", TASK.todo, `${world.path}/outline.txt`);
  await complete(repo, "Greet in Greek", { "greeting.txt": "Γειά σου\r\n" });
}

async function reviewedTasks(world, repo) {
  const { id } = await complete(repo, "Spell out numbers", {
    "a.txt": numbered({ 3: "three", 15: "fifteen", 27: "twenty-seven" }),
  });
  await repo.muster("review", "request", id, "--reviewer", "user");
  await decide(repo, id, "accept", "three");
  await decide(repo, id, "reject", "fifteen", "-m", "Leave this one");
  const thread = await repo.muster("comment", id, "Why a hyphen?", "--file", "a.txt", "--line", 27);
  await repo.muster("comment", id, "It is usual.", "--reply-to", thread.id);
  await repo.muster("thread", "resolve", id, (await repo.muster("comment", id, "Is it all?")).id);
  await world.api("PUT", `/api/projects/1/tasks/${id}/drafts`, { key: "task", text: "Half a thought" });

  await complete(repo, "Add two files", { "kept.txt": "kept\n", "unwanted.txt": "unwanted\n" });
  await decide(repo, TASK.needsFix, "accept", "kept");
  await decide(repo, TASK.needsFix, "reject", "unwanted", "-m", "One is enough");
  await repo.muster("review", "request-changes", TASK.needsFix, "-m", "Nearly");

  await complete(repo, "Name the authors", { AUTHORS: "Test User\n" });
  await repo.muster("review", "request", TASK.approved, "--wait");
}

async function agentsTasks(repo, hold) {
  const begin = async (title, ...flags) => {
    const turn = hold("owner");
    const { id } = await repo.muster("task", "add", title, "--agent", AGENT, ...flags);
    await repo.muster("task", "start", id);
    return turn;
  };

  const working = await begin("Speed it up", "--permissions", "ask");
  const answer = working.ask("cargo test");
  await settled(repo, working.id);
  await repo.muster("permission", "allow", working.id, "--always");
  await answer;
  working.worktree.write({ "half.txt": "Half done\n" });
  working.say("I am half done.");
  working.spend(0.25);
  working.end();
  await settled(repo, working.id);

  const planning = await begin("Plan a cache", "--plan-first");
  await planning.call("task_add_comment", { taskId: planning.id, text: "Add one file." });
  planning.end();
  await settled(repo, planning.id);
}

async function blockedRun(repo, hold) {
  await complete(repo, "Add two numbers", BUG);
  const critic = hold("step");
  await repo.muster("workflow", "run", "code-production", TASK.inWorkflow, "--agent", AGENT, "--hotfix");
  await report(await critic, finds({ severity: "critical", repro: REPRO }));
  await repo.run("workflow", "show", 1, "--wait");
}

async function proposedGoal(repo, hold) {
  const planning = hold("desk");
  await repo.muster("ask", "Subtract, and document it", "--plan");
  const lead = await planning;
  await lead.call("task_create", { subject: "Subtract", owner: "dev-1" });
  await lead.call("task_create", { subject: "Document it", owner: "dev-2", blockedBy: [TASK.first] });
  await lead.call("message_send", { to: "user", text: "Two tasks. Is that enough?" });
  lead.end();
  await repo.muster("goal", "show", 1, "--wait");
}
