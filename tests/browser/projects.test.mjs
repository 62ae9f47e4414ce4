import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { demoWorld, REMOVE_SCRIPT } from "./demo-support.mjs";
import { decided, press } from "./diff-support.mjs";
import {
  blankPage,
  button,
  card,
  createFastWorld,
  inState,
  openBoard,
  openPage,
  region,
} from "./support.mjs";

test("a folder that can't be a project is explained, and the next one opens", async (t) => {
  const world = createFastWorld(t);
  const page = await openPage(world);
  async function open({ path }) {
    await page.getByLabel("Repository path").fill(path);
    await press(page, "Enter");
  }

  await open(world);
  await page.getByRole("alert").getByText("git init").waitFor();
  world.git("init", "--quiet", "unborn");
  await open(world.at("unborn"));
  await page.getByRole("alert").getByText("has no commit yet").waitFor();
  assert.deepEqual((await world.muster("project", "list")).projects, []);

  await open(world.repository(undefined, { name: "uploader" }));
  await page.getByText("No tasks in uploader yet").waitFor();
});

test("a project follows its repository from Settings, and can be removed there", async (t) => {
  const world = createFastWorld(t);
  const repo = await world.project();
  await repo.muster("task", "add", "Comes along");
  renameSync(repo.path, `${world.path}/moved`);
  const page = await openBoard(world, repo);

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "It has moved…").click();
  await page.getByLabel("Repository path").fill(`${world.path}/moved`);
  await press(page, "Enter");
  await card(page, "Comes along").waitFor();
  assert.equal((await world.at("moved").muster("task", "show", 1)).title, "Comes along");

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Remove project…").click();
  await button(page.getByRole("dialog"), "Remove project").click();
  await button(page, "Try the demo").waitFor();
  assert.deepEqual((await world.muster("project", "list")).projects, []);
});

test("a page without the token says where to get it", async (t) => {
  const world = createFastWorld(t);
  const page = await blankPage(world);
  await page.goto((await world.connection()).url);
  await page.getByText("muster serve").waitFor();
});

test("a written task reaches the chosen member, and markup in it stays text", async (t) => {
  const { world, demo } = await demoWorld(t);
  const page = await openBoard(world, demo);
  const title = "Escape <img src=x> in names";

  await button(region(page, "Team"), "Add").click();
  await page.keyboard.type("two words");
  await press(page, "ControlOrMeta+Enter");
  await page.getByRole("alert").getByText("can't be used as a name").waitFor();
  await page.getByLabel("Name").fill("builder");
  await press(page, "ControlOrMeta+Enter");
  await region(page, "Team").getByText("builder").waitFor();

  await press(page, "c");
  await page.keyboard.type(title);
  await page.getByLabel("Done by").selectOption("owner:builder");
  await press(page, "ControlOrMeta+Enter");
  await card(region(page, "Completed"), title).getByText("Your turn").waitFor();
  const task = await demo.muster("task", "show", 4);
  assert.deepEqual([task.title, task.owner], [title, "builder"]);
});

test("a task keeps its agent and model, and an agent that fails says why on the board", async (t) => {
  const world = createFastWorld(t);
  const repository = await world.project();
  await world.api("POST", "/api/agents", {
    name: "broken",
    command: ["sh", "-c", "echo no licence >&2; exit 3"],
  });
  const page = await openBoard(world, repository);

  await button(page, "Write the first task").click();
  await page.keyboard.type("Tidy up");
  await page.getByLabel("Done by").selectOption("agent:broken");
  await page.getByLabel("Model", { exact: true }).fill("small");
  await button(page, "List the agent's models").focus();
  await press(page, "ControlOrMeta+Enter");

  await card(page, "Tidy up").getByText("no licence").waitFor();
  await button(region(page, "Needs you · 1"), "Retry").waitFor();
  const task = await repository.muster("task", "show", 1);
  assert.deepEqual([task.agent, task.model], ["broken", "small"]);
});

test("an existing branch is reviewed and merged with two keys", async (t) => {
  const world = createFastWorld(t);
  const repository = await world.project({ "a.txt": "one\n" });
  repository.git("switch", "--quiet", "--create", "feature");
  repository.commit("Count on", { "a.txt": "one\ntwo\n" });
  repository.git("switch", "--quiet", "main");
  const page = await openBoard(world, repository);

  await button(page, "New task").click();
  await page.getByLabel("Review an existing branch").selectOption("feature");
  await button(page, "Create and review").click();
  await inState(page, "Completed");
  await decided(page, 0, 1);
  await press(page, "a", "Shift+M");
  await button(page, "1 merged").waitFor();
  assert.equal(repository.read("a.txt"), "one\ntwo\n");
});

test("another project's request for permission is answered in place", async (t) => {
  const { world, demo } = await demoWorld(t);
  const page = await openBoard(world, await world.project());
  const { worktree } = await demo.muster("task", "start", REMOVE_SCRIPT.id, "--wait");

  const needs = region(page, "Needs you · 1");
  await needs.getByText("Delete scripts/upload.sh", { exact: true }).first().waitFor();
  await button(needs, "Allow").click();
  await until("the deletion", () => !demo.at(worktree).exists("scripts/upload.sh"));
  await needs.getByRole("link", { name: `demo #2 ${REMOVE_SCRIPT.title}` }).click();
  await decided(page, 0, 3);
});
