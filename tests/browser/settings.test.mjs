import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "./diff-support.mjs";
import { configuredProject } from "./gates-support.mjs";
import { button, card, region } from "./support.mjs";

const refocus = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

test("saving settings loses neither unsaved edits, nor comments, nor a change made meanwhile", async (t) => {
  const files = { Makefile: "test:\n\ttrue\n" };
  const { repository, api, open } = await configuredProject(t, "# Ours\n[limits]\nfix_attempts = 1\n", {
    files,
  });
  const page = await open();

  await region(page, "Suggested commands").getByText("make test").waitFor();
  await button(page, "Save untried").click();
  await page.getByText("Saved muster.toml").waitFor();
  await press(page, ",");
  await button(page, "Add a check").click();
  await page.getByLabel("Name of check 2").fill("test");
  await page.getByLabel("Command of check 2").fill("make lint");
  await button(page, "Save").click();
  await page.getByText('Two checks are named "test"').waitFor();
  await page.getByLabel("Name of check 2").fill("lint");
  await page.getByLabel("Ports").fill("web, d/b");
  await button(page, "Save").click();
  await page.getByRole("alert").getByText('In worktree.ports, "d/b"').waitFor();
  await page.getByLabel("Ports").fill("web, db");
  await page.getByLabel("Merge method").selectOption("Merge commit");

  await page.reload();
  await page.getByText("Not saved").waitFor();
  repository.write({ "muster.toml": repository.read("muster.toml").replace("attempts = 1", "attempts = 0") });
  await button(page, "Save").click();
  await page.getByText("has changed since you began to edit").waitFor();
  await press(page, "ControlOrMeta+Enter");
  await page.getByText("Saved muster.toml").waitFor();

  const { config, untrusted } = await api("GET", "/settings");
  assert.deepEqual(Object.entries(config.checks).flat(), ["test", "make test", "lint", "make lint"]);
  assert.deepEqual([config.worktree.ports, config.merge.method], [["web", "db"], "merge"]);
  assert.deepEqual([config.limits.fix_attempts, untrusted], [0, null]);
  assert.match(repository.read("muster.toml"), /# Ours/);

  repository.write({ "muster.toml": "[chekcs]\n" });
  await refocus(page);
  await page.getByRole("alert").getByText("line 1").waitFor();
  assert.equal(await button(page, "Save").isDisabled(), true);
});

test("a check that was also changed elsewhere is shown in both versions before it can be saved", async (t) => {
  const { repository, open } = await configuredProject(t, "[checks]\ntest = 'true'\n");
  const page = await open("/settings");
  await page.getByLabel("Command of check 1").fill("make mine");
  repository.write({ "muster.toml": "[checks]\ntest = 'make theirs'\n" });
  await refocus(page);
  await page.getByText("test: make theirs").waitFor();
  await page.getByText("test: make mine").waitFor();
  assert.equal(await button(page, "Save").isDisabled(), true);

  await button(page, "Take the saved one").click();
  assert.equal(await page.getByLabel("Command of check 1").inputValue(), "make theirs");
});

test("checks that are put in another order keep it, and stay trusted", async (t) => {
  const { api, open } = await configuredProject(t, "[checks]\ntest = 'true'\nlint = 'true'\n");
  const page = await open("/settings");
  await button(page, "Move check 2 up").click();
  await button(page, "Save").click();
  await page.getByText("Saved muster.toml").waitFor();
  const { config, untrusted } = await api("GET", "/settings");
  assert.deepEqual([Object.keys(config.checks), untrusted], [["lint", "test"], null]);
});

test("no command runs until the person has trusted exactly what they were shown", async (t) => {
  const config = (name) => `[checks]\ntest = 'touch "$HOME/ran/${name}"'\n[sandbox]\nwritable = ["~/ran"]\n`;
  const { world, repository, completed, open } = await configuredProject(t, config("one"), {
    trusted: false,
  });
  world.write({ "home/ran/.keep": "" });
  await completed("Edit a", { "a.txt": "task\n" });
  const page = await open();
  const dialog = page.getByRole("dialog");

  await region(page, "Commands to trust").getByText("$HOME/ran/one").waitFor();
  await button(page, "Not now").click();
  await button(card(page, "Checks are not trusted"), "Trust…").click();
  await dialog.getByText("$HOME/ran/one").waitFor();
  await dialog.getByText("~/ran").waitFor();
  repository.write({ "muster.toml": config("two") });
  await button(dialog, "Trust these commands").click();
  await dialog.getByText("$HOME/ran/two").waitFor();
  assert.equal(world.exists("home/ran/two"), false);

  await button(dialog, "Trust these commands").click();
  await card(page, "Checks pass").waitFor();
  assert.deepEqual([world.exists("home/ran/one"), world.exists("home/ran/two")], [false, true]);
});

test("the trash is emptied only after a second look", async (t) => {
  const { repository, api, open } = await configuredProject(t, "", {
    files: { ".gitignore": "notes.txt\n" },
  });
  const { id, worktree } = await repository.manualTask();
  worktree.write({ "notes.txt": "kept\n" });
  await api("POST", `/tasks/${id}/actions`, { action: "close" });
  const page = await open("/settings");

  await button(region(page, "Disk"), "Empty…").click();
  assert.ok((await api("GET", "/disk")).trash > 0);
  await button(page, "Empty the trash").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal((await api("GET", "/disk")).trash, 0);
});

test("emptying the trash names a restorable task, and Restore says what it lacks", async (t) => {
  const { repository, open } = await configuredProject(t, "", { files: { ".gitignore": "notes.txt\n" } });
  const { id, worktree } = await repository.manualTask("Label the data");
  worktree.write({ "notes.txt": "kept\n" });
  await repository.muster("task", "delete", id);
  const page = await open("/settings");

  await button(region(page, "Disk"), "Empty…").click();
  await page.getByRole("dialog").getByText(`#${id} Label the data notes.txt`).waitFor();
  await button(page, "Empty the trash").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  const task = await open(`/tasks/${id}`);
  await button(task, "Restore").click();
  await task.getByText("without what the trash no longer had: notes.txt").waitFor();
});

test("a check is given paths and a folder, and then shows as skipped for a task outside them", async (t) => {
  const files = { "web/a.txt": "a\n" };
  const { repository, api, open } = await configuredProject(t, "[checks]\nweb = 'false' # Ours\n", { files });
  const page = await open();

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Give check 1 paths or a folder").click();
  await region(page, "Checks").getByLabel("Paths", { exact: true }).fill("web\n");
  await region(page, "Checks").getByLabel("Folder", { exact: true }).fill("web");
  await button(page, "Save").click();
  await page.getByText("Saved muster.toml").waitFor();
  const { config, untrusted } = await api("GET", "/settings");
  assert.deepEqual(
    [config.checks, untrusted],
    [{ web: { command: "false", paths: ["web"], dir: "web" } }, null],
  );
  assert.match(repository.read("muster.toml"), /# Ours/);

  const { id, worktree } = await repository.manualTask("Words");
  worktree.write({ "README.md": "Words\n" });
  await repository.muster("task", "complete", id, "--wait");
  await page.getByRole("link", { name: "Board" }).click();
  await card(page, "Words").getByText("No check covers it").waitFor();
  await card(page, "Words").getByRole("link").first().click();
  await page.getByText("Nothing in its paths has changed").waitFor();
});
