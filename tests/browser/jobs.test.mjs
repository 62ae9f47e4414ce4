import assert from "node:assert/strict";
import { test } from "node:test";
import { isClosedPort } from "../support/gates.mjs";
import { press } from "./diff-support.mjs";
import { configuredProject, heldUntil } from "./gates-support.mjs";
import { button, card, inState, region } from "./support.mjs";

test("a check's output shows as it comes, as text, and its result never outlives the files", async (t) => {
  const script = `printf '10%%\\r100%%\\n'; ${heldUntil("go")}; echo '<b>broken</b>'; ! grep -q bad a.txt`;
  const { completed, open, release } = await configuredProject(t, `[checks]\ntest = '''${script}'''\n`);
  const { id, worktree } = await completed("Edit a", { "a.txt": "bad\n" });
  const page = await open(`/tasks/${id}`);
  const checks = page.getByRole("region", { name: "Checks on revision" });

  await checks.getByText("100%").waitFor();
  await button(checks, "Stop").click();
  await checks.getByRole("img", { name: "stopped" }).waitFor();
  await button(checks, "Run again").click();
  await checks.getByText("100%").waitFor();
  await button(checks, "test").click();
  release("go");
  await page.getByRole("dialog").getByText("exit code 1").waitFor();
  await region(page, "Output").getByText("broken").waitFor();
  assert.equal(await region(page, "Output").textContent(), "100%\n<b>broken</b>");

  await press(page, "Escape", "b");
  await region(page, "Needs you · 1").getByText("Checks failed").waitFor();
  await card(page, "Checks failed").getByRole("link").click();
  worktree.write({ "a.txt": "good\n" });
  await checks.getByText("The files have changed since").waitFor();
  await button(checks, "Run again").click();
  await press(page, "b");
  await card(page, "Checks pass").waitFor();
});

test("a stopped setup can be run again, and a preview leads to the task's own port", async (t) => {
  const config = `[worktree]
setup = '''echo Installing; ${heldUntil("installed")}'''
ports = ["web"]
[run]
web = 'node server.cjs'
`;
  const server = `require("node:http")
    .createServer((_, response) => response.end(require("node:fs").readFileSync("a.txt")))
    .listen(process.env.MUSTER_PORT_WEB, "127.0.0.1", () => console.log("Listening"));`;
  const files = { "a.txt": "base\n", "server.cjs": server };
  const { repository, api, open, release } = await configuredProject(t, config, { files });
  const { id } = await repository.muster("task", "add", "Try it");
  const { worktree } = await api("POST", `/tasks/${id}/actions`, { action: "start", manual: true });
  repository.at(worktree).write({ "a.txt": "task\n" });
  const page = await open();

  await card(page, "Setting up").getByRole("link").click();
  await page.getByRole("link", { name: "Agent log" }).click();
  await region(page, "Agent log").getByText("Installing").waitFor();
  await button(page, "Stop the setup").click();
  await page.getByText("The setup was stopped").waitFor();
  release("installed");
  await button(page, "Set up again").click();
  await button(region(page, "Run"), "setup").waitFor();

  await button(page, "Start web").click();
  await region(page, "Run").getByText("Listening").waitFor();
  const { port } = new URL(await page.getByRole("link", { name: "Open preview" }).getAttribute("href"));
  await page.getByText(`Ports: web ${port}`).waitFor();
  assert.equal(await (await fetch(`http://127.0.0.1:${port}`)).text(), "task\n");
  await button(page, "Stop web").click();
  await button(page, "Start web").waitFor();
  await assert.rejects(fetch(`http://127.0.0.1:${port}`), isClosedPort);
});

test("an agent waits for the setup in plain sight, and a refused merge goes on once it is trusted", async (t) => {
  const config = `[worktree]\nsetup = '''echo Installing; ${heldUntil("installed")}'''\n`;
  const { repository, approved, open, release } = await configuredProject(t, config);
  await repository.muster("agent", "add", "quitter", "--", "true");
  await repository.muster("task", "add", "Waits", "--agent", "quitter");
  await repository.muster("task", "start", 1);
  const page = await open("/tasks/1/log");
  await region(page, "Agent log").getByText("quitter starts when it ends").waitFor();
  await region(page, "Agent log").getByText("Installing").waitFor();
  release("installed");

  await approved("Edit a", { "a.txt": "task\n" });
  repository.commit("Add a check", { "muster.toml": "[checks]\ntest = 'grep task a.txt'\n" });
  await press(page, "b");
  await button(card(page, "Edit a"), "Merge").click();
  await button(page.getByRole("dialog"), "Merge").click();
  await button(card(page, "Merge refused"), "See why").click();
  await button(region(page, "Merge"), "Trust…").click();
  await page.getByRole("dialog").getByText("grep task a.txt").waitFor();
  await button(page, "Trust these commands").click();
  await button(page.getByRole("dialog"), "Merge").click();
  await inState(page, "Merged");
  assert.equal(repository.read("a.txt"), "task\n");
});
