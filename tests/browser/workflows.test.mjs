import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { demoWorld, RETRY } from "./demo-support.mjs";
import { configuredProject } from "./gates-support.mjs";
import { button, card, inState, openBoard, region } from "./support.mjs";

const CHECKED = '[checks]\ntest = "true"\n';

const FAULT = {
  severity: "critical",
  category: "correctness",
  file: "sum.js",
  line: 2,
  issue: "It subtracts <b>instead</b> of adding.",
  why: "Every total is wrong.",
  fix: "Use a plus.",
  confidence: 0.9,
  impact: "low",
};
const SUM = { "sum.js": "export const sum = (a, b) =>\n  a - b;\n" };

const findings = (scope) => scope.getByRole("note", { name: "Finding", exact: true });

async function report(turn, fields) {
  await turn.call("report_submit", { summary: `Did ${turn.env.MUSTER_STEP}.`, ...fields });
  turn.end();
}

async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}

test("the demo's bug is shown as reproduced and fixed, and a pass is not shown for other files", async (t) => {
  const { world, demo } = await demoWorld(t);
  demo.write({ "muster.toml": '[checks]\ntest = "node --test"\n' });
  const route = `/api/projects/${demo.project.id}`;
  await world.api("POST", `${route}/trust`, {
    commands: (await world.api("GET", `${route}/settings`)).untrusted,
  });
  const page = await openBoard(world, demo);
  await button(card(page, RETRY.title), "Start").click();
  await card(page, RETRY.title).getByText("Checks pass").waitFor();
  await button(region(page, "Try a workflow"), "Run iterative-review…").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("5 to 53 agent runs").waitFor();
  await dialog.getByLabel("Most rounds").fill("2");
  await dialog.getByText("5 to 17 agent runs").waitFor();
  await dialog.getByRole("button", { name: "Run iterative-review" }).click();

  await region(page, "Outcome").getByText("Merge recommended").waitFor();
  const found = findings(page).first();
  await found.getByText("Reproduced by a test").waitFor();
  await found.getByText("Fixed", { exact: true }).waitFor();
  await found.getByRole("button", { expanded: false }).click();
  await found.getByText(/^Test: node/).click();
  await found.getByText("What it printed").waitFor();
  assert.match((await download(page, "Report")).text, /\| high \| reproduced \|.*PARCEL_RETRIES/);
  await region(page, "Steps").getByRole("link", { name: "Log" }).first().click();
  await page.reload();
  await region(page, "Agent log").getByRole("button").first().waitFor();

  await page.getByRole("link", { name: "All runs" }).click();
  await page.getByRole("row", { name: /iterative-review.*Retry failed uploads.*Passed/ }).waitFor();
  const ledger = await download(page, "LEDGER.md");
  assert.equal(ledger.name, "LEDGER.md");
  assert.match(ledger.text, /iterative-review.*passed/);

  await page.getByRole("link", { name: RETRY.title }).click();
  await region(page, "Workflows").getByText("passed, 1 fixed").waitFor();
  world.at((await demo.muster("task", "show", RETRY.id)).worktree).write({ "later.js": "export {};\n" });
  await region(page, "Workflows").getByText("out of date").waitFor();
  await region(page, "Workflows").getByRole("link", { name: "iterative-review" }).click();
  await region(page, "Outcome").getByText("files have changed since").waitFor();
  await inState(page, "Passed, out of date");
});

test("a BLOCK reaches the person whole, and is not overridden without a reason", async (t) => {
  const { world, repository, open } = await configuredProject(t, CHECKED);
  const puppet = await addPuppet(t, world);
  const { id } = await repository.muster("task", "add", "Add a sum");
  const page = await open(`/tasks/${id}`);
  await button(page, "Run a workflow…").click();
  const dialog = page.getByRole("dialog");
  assert.ok(await dialog.getByRole("radio", { name: /fresh-eyes/ }).isDisabled());
  await dialog.getByLabel("Agent", { exact: true }).selectOption(puppet.name);
  await dialog.getByRole("button", { name: "Run code-production" }).click();

  const research = await puppet.nextTurn();
  const asked = research.askToUse("make docs");
  await page.getByText("code-production/research asks permission").waitFor();
  await button(page, "Allow").click();
  assert.equal(await asked, "allow_once");
  await button(page, "Stop").click();
  await inState(page, "Stopped");
  await button(page, "Resume").click();
  await report(await puppet.nextTurn(), { document: "A sum of two. No prior implementation found." });
  await report(await puppet.nextTurn(), { document: "`sum(a, b)` gives a number." });
  const implement = await puppet.nextTurn();
  await page.getByRole("link", { name: "Spec" }).click();
  await page.getByText("A sum of two.").waitFor();
  await page.keyboard.press("b");
  await card(page, "Add a sum").getByText("code-production: implement").waitFor();
  implement.worktree.write(SUM);
  await report(implement);
  await report(await puppet.nextTurn(), { findings: [FAULT] });

  const question = region(page, "The run's question");
  for (const text of [FAULT.issue, FAULT.why, FAULT.fix, "sum.js:2"])
    await question.getByText(text).waitFor();
  assert.ok(await button(question, "Override").isDisabled());
  await question.getByLabel("Reason").fill("Mind the sign");
  await button(question, "Retry").click();
  const again = await puppet.nextTurn();
  assert.match(again.prompt, /Mind the sign/);
  again.worktree.write({ "notes.js": "export {};\n" });
  await report(again);
  await report(await puppet.nextTurn(), { findings: [FAULT] });

  await button(card(page, "Add a sum"), "Answer").click();
  await inState(page, "Asks you");
  assert.equal(await question.getByLabel("Reason").inputValue(), "");
  await question.getByLabel("Reason").fill("It is meant as a difference");
  await button(question, "Override").click();
  await report(await puppet.nextTurn(), { findings: [] });
  await region(page, "Outcome").getByText("as the person overrode finding 1").waitFor();
  await findings(page).getByText("Overridden", { exact: true }).waitFor();
  await region(page, "Along the way").getByText("It is meant as a difference").waitFor();

  await page.keyboard.press("b");
  await card(page, "Add a sum").getByText("code-production: overridden").waitFor();
  await card(page, "Add a sum").getByRole("link").click();
  await page.getByText("a - b;").waitFor();
  await page.getByRole("banner").getByRole("button", { name: "Approve" }).click();
  await dialog.getByText("Overridden. It went on only because").waitFor();
  await dialog.getByText(`Finding 1, critical: ${FAULT.issue}`).waitFor();
});

test("a change to the interface is shown before it is accepted, and a declined finding can be dismissed", async (t) => {
  const { world, completed, open, api } = await configuredProject(t, CHECKED);
  const puppet = await addPuppet(t, world);
  const next = async (fields) => report(await puppet.nextTurn(), fields);
  const task = await completed("Add a sum", SUM);
  const run = await api("POST", `/tasks/${task.id}/runs`, {
    workflow: "code-production",
    agent: puppet.name,
  });
  const page = await open(`/runs/${run.id}`);
  const question = region(page, "The run's question");
  await next({ document: "No prior implementation found." });
  await next({ document: "`sum(a)`" });
  await next({ findings: [FAULT] });
  await button(question, "Retry").click();
  await next({ document: "```ts\nsum(a: number, b: Array<number>): number\n```" });
  await question.getByText("b: Array<number>").waitFor();
  await button(question, "Accept the change").click();
  assert.match((await puppet.nextTurn()).prompt, /An accepted change to the interface.*Array<number>/s);
  await api("POST", `/runs/${run.id}/actions`, { action: "stop" });

  await page.getByRole("link", { name: "Add a sum" }).first().click();
  await button(page, "Run a workflow…").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("radio", { name: /fresh-eyes/ }).check();
  await dialog.getByLabel("Most rounds").fill("3");
  await dialog.getByText("4 to 21 agent runs").waitFor();
  await dialog.getByLabel("Agent", { exact: true }).selectOption(puppet.name);
  await dialog.getByRole("button", { name: "Run fresh-eyes" }).click();
  const perspectives = Array.from({ length: 12 }, (_, index) => ({ number: index + 1, note: "Seen." }));
  await next({ perspectives, findings: [FAULT] });
  await next({ perspectives, findings: [] });
  await next({ findings: [] });
  await next({ outcomes: [{ findingId: 1, result: "declined", note: "It is a difference." }] });
  await question.getByText("Declined: It is a difference.").waitFor();
  await button(question, "Dismiss the finding").click();
  await findings(page).getByText("Dismissed", { exact: true }).waitFor();
  assert.equal((await api("GET", `/runs/${run.id + 1}`)).mostRounds, 3);
});

test("a finding sits under its line, and is dismissed, brought back and filed from there", async (t) => {
  const { world, repository, api, completed, open } = await configuredProject(t, CHECKED);
  const puppet = await addPuppet(t, world);
  const task = await completed("Add a sum", SUM);
  await api("POST", `/tasks/${task.id}/runs`, { workflow: "iterative-review", agent: puppet.name });
  const page = await open(`/tasks/${task.id}`);
  await page.getByText("iterative-review is running").waitFor();
  await button(page, "Stop the run").waitFor();
  for (let reviewer = 0; reviewer < 5; reviewer++) {
    const turn = await puppet.nextTurn();
    const found = {
      correctness: [{ ...FAULT, impact: "high" }],
      security: [{ ...FAULT, why: "It refunds." }],
    };
    await report(turn, { findings: found[turn.env.MUSTER_ROLE] ?? [] });
  }

  const panel = region(page, "Workflows");
  const inline = findings(page.getByRole("main"));
  await panel.getByText("blocked, 1 open").waitFor();
  await inline.getByText("Blocked: High Impact").waitFor();
  const [line, note] = [await page.getByText("a - b;").boundingBox(), await inline.boundingBox()];
  assert.ok(note.y > line.y && note.y < line.y + 2 * line.height + 10, "it is not under its line");

  await inline.getByText("Finding 1", { exact: true }).waitFor();
  await inline.getByRole("button", { expanded: false }).click();
  for (const why of [FAULT.why, "It refunds."]) await inline.getByText(why).waitFor();

  await button(inline, "Dismiss").click();
  await panel.getByText("blocked", { exact: true }).waitFor();
  await button(panel, "Undo").click();
  await panel.getByText("blocked, 1 open").waitFor();
  await button(inline, "Make a task").click();
  await inline.getByRole("link", { name: "Filed as #2" }).waitFor();
  assert.equal((await repository.muster("task", "show", 2)).title, FAULT.issue);
});

test("saving Settings keeps the workflow's keys, and what it requires holds up approval", async (t) => {
  const own = '[workflow]\nperspectives = ["One\\nand more"]\nrun_turns = 40\n';
  const roles = '[workflow.roles]\ncritic = { agent = "codex", effort = "high" }\n';
  const { api, completed, open, repository } = await configuredProject(t, CHECKED + own + roles);
  const { workflow } = (await api("GET", "/settings")).config;
  const page = await open("/settings");
  const save = page.getByRole("button", { name: "Save" });
  await page.getByLabel("Require fresh-eyes").check();
  await page.getByLabel("Give a role its own agent").selectOption("b");
  await page.getByLabel("Agent for b", { exact: true }).selectOption("claude");
  await page.getByLabel("Least confidence").fill("70");
  await save.click();
  await page.getByText("Give a number from 0 to 1").waitFor();
  await page.getByLabel("Least confidence").fill("0.85");
  await save.click();
  await page.getByText("Saved muster.toml").waitFor();
  assert.deepEqual((await api("GET", "/settings")).config.workflow, {
    ...workflow,
    required: ["fresh-eyes"],
    confidence_threshold: 0.85,
    roles: { ...workflow.roles, b: { agent: "claude", model: null, effort: null } },
  });

  const task = await completed("Add a sum", SUM);
  await page.getByRole("link", { name: "Board" }).click();
  await card(page, "Add a sum").getByText("Needs a pass of fresh-eyes").waitFor();
  await card(page, "Add a sum").getByRole("link").click();
  await button(page, "Run fresh-eyes…").waitFor();
  await page.getByText("a - b;").waitFor();
  const dialog = page.getByRole("dialog");
  await page.getByRole("banner").getByRole("button", { name: "Approve" }).click();
  await dialog.getByRole("button", { name: "Approve" }).click();
  await button(dialog, "Waive…").click();
  await dialog.getByLabel("Reason to waive").fill("Two lines");
  await page.keyboard.press("Enter");
  await inState(page, "Approved");
  assert.equal((await repository.muster("task", "show", task.id)).reviewState, "approved");
});
