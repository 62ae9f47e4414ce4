// Runs every command on the recorded board, as a script would. Each must succeed, unless a refusal is named.

import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { musterMcp } from "../../support/mcp-client.mjs";
import { settled } from "../../support/puppet.mjs";
import { until } from "../../support/until.mjs";
import { AGENT, openThreads, TASK } from "../support/board.mjs";

export async function tourCommands(board) {
  const { repo, note } = board;
  const run = async (command, ...args) => note(command, await repo.muster(...command.split(" "), ...args));
  const refused = async (code, command, ...args) =>
    assert.equal(note(command, await repo.refusal(...command.split(" "), ...args)).code, code);
  const parts = [reading, reviewing, editing, jobs, agents, workflows, goals, teams, projects, engine];
  for (const part of parts) await part({ ...board, run, refused });
}

async function reading({ repo, note, run }) {
  for (const command of ["project list", "project export", "project disk", "config show", "inbox", "usage"]) {
    await run(command);
  }
  await run("task list", "--open", "--column", "todo", "--label", "docs");
  await run("task list", "--deleted");
  for (const id of [TASK.review, TASK.todo, TASK.inWorkflow]) await run("task show", id);
  await run("task timeline", TASK.merged);
  await run("task log", TASK.unfinished);
  await run("search", "hyphen");
  await run("open", TASK.review, "--browser");
  // Its exit code says whether this machine has any agent.
  note("doctor", JSON.parse((await repo.run("doctor", "--json")).stdout));
  assert.match(note("completions", (await repo.run("completions", "bash")).stdout), /complete -F/);
}

async function reviewing({ repo, run, refused }) {
  const id = TASK.review;
  const { files } = await run("diff", id);
  const hunk = files[0].hunks[2].id;
  await run("diff", id, "a.txt", "--from", 0, "--stat");
  await run("hunk origin", id, hunk);
  await run("hunk reject", id, hunk.slice(0, 6), "-m", "Too long");
  await run("hunk reset", id, hunk);
  await run("hunk accept", id, "--rest");
  await run("undo", id);
  await run("redo", id);
  const comment = await run("comment", id, "These", "--file", "a.txt", "--line", 3, "--end-line", 4);
  await run("thread resolve", id, comment.id);
  await run("thread reopen", id, comment.id);
  await run("audit", id);
  await run("review request-changes", id, "-m", "Once more");
  await run("diff", id, "--since-review");
  await run("revision list", id);
  await run("revision restore", id, 1);
  await run("task complete", id, "--wait");
  await run("review approve", id, "-m", "Good");
  for (const thread of await openThreads(repo, id)) await run("thread resolve", id, thread.id);
  await run("merge", id, "-m", "Spell numbers", "--method", "merge");
  await run("review request", TASK.completed, "--reviewer", "reviewer", "--wait");
  await run("task reopen", TASK.completed);
  await run("task update", TASK.completed, "--wait");
  await run("task continue", id, "Spell more");
  await run("task revert", TASK.merged);
  await run("task refresh", TASK.approved);
  await refused("invalid_input", "task include", TASK.completed, "absent.txt");
  assert.equal(repo.git("log", "-1", "--format=%s"), "Spell numbers");
}

async function editing({ run }) {
  const { id } = await run("task add", "New", "--owner", "dev-1", "--label", "a", "--target", "main");
  await run("task edit", id, "--title", "Newer", "--owner", "", "--blocked-by", TASK.todo);
  await run("task edit", id, "--unblock");
  await run("task move", id, "--before", TASK.todo);
  await run("task attach", id, "README.md");
  await run("task start", id, "--manual", "--wait");
  await run("task open", id, "a.txt", "--line", 3);
  await run("task delete", id);
  await run("task restore", id);
  await run("task close", id);
}

async function jobs({ run }) {
  const id = TASK.inProgress;
  await run("task setup", id, "--wait");
  await run("check", id, "--wait");
  await run("job list", id);
  await run("job log", id, "test");
  await run("run start", id, "web");
  await run("run stop", id, "web");
  await run("run start", id, "web");
  await run("job stop", id, "web");
}

async function agents({ repo, hold, run, refused }) {
  const id = TASK.unfinished;
  const next = hold("owner");
  await run("task follow-up", id, "Go on.");
  const turn = await next;
  for (const [verb, ...flags] of [["deny"], ["allow", "--always"]]) {
    const answer = turn.ask("sh deploy.sh");
    await settled(repo, id);
    await run("permission list", id);
    await run(`permission ${verb}`, id, ...flags);
    await answer;
  }
  await run("permission forget", (await run("permission rules")).rules[0].id);
  await run("task stop", id);
  await run("task hand-over", id, "--agent", AGENT, "-m", "Yours now", "--wait");
  await run("task approve-plan", TASK.planned, "--wait");

  await run("agent add", "mine", "--no-sandbox", "--", "env", "true");
  await run("agent list");
  await run("agent models", AGENT);
  await run("agent remove", "mine");
  await refused("invalid_input", "agent install", AGENT);
}

async function workflows({ hold, run }) {
  await run("workflow list", "--task", TASK.inWorkflow);
  await run("workflow runs");
  const { steps } = await run("workflow show", 1);
  await run("workflow log", 1, steps.find(({ name }) => name === "critic").key);
  await run("workflow report", 1);
  await run("workflow dismiss", 1, 1, "-m", "It is meant");
  await run("workflow undismiss", 1, 1);
  await run("workflow file", 1, 1);
  await run("workflow answer", 1, "override", "-m", "Ship it", "--wait");
  await run("workflow waive", TASK.inWorkflow, "-m", "It is small");

  const next = hold("step");
  const { id } = await run("workflow run", "code-production", TASK.inWorkflow, "--agent", AGENT, "--hotfix");
  await next;
  await run("workflow stop", id);
  await run("workflow resume", id, "--wait");
}

async function goals({ hold, run }) {
  await run("goal list");
  await run("message dismiss", (await run("message list")).messages.at(-1).id);
  await run("goal start", 1, "--wait");
  await run("goal stop", 1);
  await run("goal show", 1, "--wait");

  const next = hold("desk");
  const goal = await run("ask", "Multiply", "--plan");
  const lead = await next;
  for (const verb of ["deny", "allow"]) {
    const answer = lead.askToUse("Search the web");
    await run("goal show", goal.id, "--wait");
    const [request] = (await run("member list")).members.find(({ name }) => name === "lead").run.permissions;
    await run(`member ${verb}`, "lead", request.id);
    await answer;
  }
  await run("member stop", "lead");
  await run("member start", "lead");
  await run("member log", "lead");
  await run("message send", "Thank you", "--to", "dev-2");
}

async function teams({ world, repo, note, run }) {
  await run("member add", "tester", "--agent", AGENT, "--role", "reviewer", "--rubric", "Only tests");
  await run("member edit", "tester", "--max-tasks", 2, "--reviews", "false", "--permissions", "all");
  await run("member remove", "tester");
  await run("team prompts");
  const other = await world.project(undefined, { name: "other" });
  const add = async (kind, ...args) => note(`team ${kind}`, await other.muster("team", kind, ...args));
  await add("solo", "--agent", AGENT);
  await add("trio", "--agent", AGENT);
  await add("cross-review", "--agent", AGENT, "--reviewer-agent", "codex");
  await add("copy", repo.path);
}

async function projects({ world, repo, run }) {
  await run("config set", "checks.lint", "true");
  await run("config unset", "checks.lint");
  await run("config suggest");
  await run("project trust");

  world.git("clone", "--quiet", "--bare", repo.path, "origin.git");
  repo.git("remote", "add", "origin", `${world.path}/origin.git`);
  repo.git("push", "--quiet", "--set-upstream", "origin", "main");
  for (const verb of ["status", "sync", "push"]) await run(`remote ${verb}`);

  await run("project add", world.repository(undefined, { name: "third" }).path, "--trust");
  renameSync(`${world.path}/third`, `${world.path}/moved`);
  await run("project relocate", "third", `${world.path}/moved`);
  await run("project remove", `${world.path}/moved`);
  await run("demo", "--browser");
}

async function engine({ t, world, repo, note, run }) {
  note("mcp", await (await musterMcp(t, repo, "--member", "dev-1")).toolNames());
  await run("stop");
  const { pid } = world.spawn(world.bin, ["serve"], { stdio: "ignore" });
  note("serve", await until("the engine", async () => (await world.muster("status")).pid === pid));
  await run("status");
}
