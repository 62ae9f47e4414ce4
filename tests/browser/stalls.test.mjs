// What is held up shows in "Needs you" with a button that moves it on, and what has happened reads as a story.

import assert from "node:assert/strict";
import { test } from "node:test";
import { goAway } from "../support/absence.mjs";
import { press } from "./diff-support.mjs";
import { puppetTeam } from "./gates-support.mjs";
import { button, card, region } from "./support.mjs";

const needsOf = (page) => page.getByRole("region", { name: /^Needs you( · \d+)?$/ });

test("a goal whose lead makes nothing, is stopped or is removed is moved on from the board", async (t) => {
  const { open, puppet, api } = await puppetTeam(t);
  const page = await open();
  const needs = needsOf(page);
  await api("POST", "/goals", { text: "Add a cache", planOnly: true });
  let turn = await puppet.nextTurn();
  turn.say("There is one already.");
  turn.end();
  await needs.getByText("There is one already.").waitFor();
  await button(needs, "Reply…").click();
  await page.keyboard.type("Not on disk");
  await press(page, "Enter");

  assert.match((await puppet.nextTurn()).prompt, /Not on disk/);
  await api("POST", "/members/lead/actions", { action: "stop" });
  await button(needs, "Resume").dblclick();
  turn = await puppet.nextTurn();
  await turn.call("task_create", { subject: "Write the cache", owner: "dev-1" });
  await api("DELETE", "/members/lead");
  await needs.getByText("It has 1 task so far.").waitFor();
  await button(needs, "Add a lead…").click();
  await page.getByRole("dialog").getByLabel("Agent", { exact: true }).selectOption(puppet.name);
  await press(page, "Control+Enter");

  (await puppet.nextTurn()).end();
  await button(needs, "Change…").click();
  await page.keyboard.type("Is it safe?");
  await press(page, "Enter");
  turn = await puppet.nextTurn();
  await region(page, "Goals").getByText("Revising the plan").waitFor();
  await button(page, "Start 1 task").waitFor({ state: "detached" });
  turn.end();
  await button(needs, "Start 1 task").waitFor();
});

test("a spent budget is raised from the card, for a task and for its run", async (t) => {
  const { open, puppet, api } = await puppetTeam(
    t,
    'checks.test = "true"\nbudget.task_dollars = 1\nworkflow.run_turns = 1\n',
  );
  await api("POST", "/tasks", { title: "Add up", owner: "dev-1", start: true });
  (await puppet.nextTurn()).spend(1.2);
  const page = await open();
  const dialog = page.getByRole("dialog");
  await button(card(page, "Add up"), "Raise the budget…").click();
  await dialog.getByText("The task has used $1.20 of $1.00").waitFor();
  await dialog.getByLabel("More dollars").fill("3");
  await press(page, "Enter");
  const owner = await puppet.nextTurn();
  await owner.handIn({ "add.sh": "echo $(($1 + $2))\n" });
  owner.end();
  assert.equal((await api("GET", "/tasks/1/wait")).raisedBudget.dollars, 4.2);

  const { id } = await api("POST", "/tasks/1/runs", { workflow: "code-production", hotfix: true });
  const critic = await puppet.nextTurn();
  await critic.call("report_submit", { summary: "Fine.", findings: [] });
  critic.end();
  await page.evaluate((id) => location.assign(`${location.hash}/runs/${id}`), id);
  await button(page, "Raise the budget…").click();
  await dialog.getByLabel("More turns").fill("5");
  await button(dialog, "Raise and go on").click();
  await puppet.nextTurn();

  await button(page, "Stop").click();
  await button(page, "Resume").dblclick({ delay: 150 });
  await puppet.nextTurn();
  assert.equal((await api("GET", `/runs/${id}`)).outcome, null);
});

test("the log shows the conversation, and the board opens with an account of an absence", async (t) => {
  const { open, puppet, api, world } = await puppetTeam(t);
  await api("POST", "/tasks", { title: "Add up", owner: "dev-1", start: true });
  let turn = await puppet.nextTurn();
  let page = await open("/tasks/1/log");
  const log = region(page, "Agent log");
  await log.getByRole("heading", { name: "dev-1 · Turn 1" }).waitFor();
  await page.getByLabel("Follow-up").fill("Mind <b>the docs</b>");
  await press(page, "Enter");
  const followUp = log.getByRole("article").filter({ hasText: "Mind <b>the docs</b>" });
  await followUp.getByText("Queued").waitFor();
  turn.end();
  turn = await puppet.nextTurn();
  await followUp.getByText("Queued").waitFor({ state: "detached" });
  await turn.call("message_send", { to: "user", text: "Tabs or spaces?" });
  turn.end();
  await log.getByText("dev-1 asked you").waitFor();
  await page.getByLabel("Answer dev-1").fill("Spaces");
  await press(page, "Enter");
  await log.getByText("you answered dev-1").waitFor();
  turn = await puppet.nextTurn();
  await page.close();

  goAway(world);
  await turn.handIn({ "add.sh": "echo $(($1 + $2))\n" });
  turn.end();
  await api("GET", "/tasks/1/wait");
  page = await open();
  const account = region(page, "While you were away");
  await account.getByRole("list", { name: "Finished" }).getByText("Add up").waitFor();
  await page.reload();
  await account.getByRole("link", { name: /Review #1/ }).waitFor();
  await button(account, "Put the account away").click();
  await account.waitFor({ state: "detached" });
  assert.equal((await world.api("GET", "/api/digest")).digest, null);
});
