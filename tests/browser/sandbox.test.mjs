import assert from "node:assert/strict";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { skipWithoutSandbox } from "../support/prerequisites.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { button, card, createFastWorld, holdRequests, openPage } from "./support.mjs";

test("with no sandbox, starting says why, and goes on only once the person has allowed it", async (t) => {
  const world = createFastWorld(t);
  script(world, "bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
  world.env.PATH = `${world.path}/bin:${world.env.PATH}`;
  const repository = await world.project();
  await world.muster("sandbox", "required");
  const puppet = await addPuppet(t, world);
  await repository.muster("task", "add", "Count", "--agent", puppet.name);

  const page = await openPage(world, "/projects/1");
  await card(page, "Count").waitFor();
  // The click comes before the page knows of the sandbox.
  const answer = await holdRequests(page, "/sandbox");
  await page.reload();
  await button(card(page, "Count"), "Start").click();
  answer();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("No agent or command runs until then").waitFor();
  await dialog.getByRole("button", { name: /^Start/ }).click();
  await dialog.getByRole("alert").getByText("has no sandbox").waitFor();
  assert.equal(puppet.runs.length, 0);

  await button(dialog, "Run without a sandbox").click();
  await dialog.getByText("No sandbox:", { exact: true }).waitFor();
  await dialog.getByRole("button", { name: /^Start/ }).click();
  await puppet.nextTurn();
  await card(page, "No sandbox").waitFor();
});

test("Settings shows what is withheld, and opens a variable", async (t) => {
  const world = createFastWorld(t, { DEPLOY_TOKEN: "made-up" });
  const repository = await world.project();
  if (await skipWithoutSandbox(t, world)) return;

  const page = await openPage(world, "/projects/1/settings");
  await page.getByText("What is open in the sandbox").click();
  await page.getByRole("definition").getByText("DEPLOY_TOKEN").waitFor();
  await page.getByLabel("Secret variables to pass").fill("DEPLOY_*");
  await page.getByRole("button", { name: /^Save/ }).click();
  await page.getByText("Opened for repo").waitFor();
  assert.match(repository.read("muster.toml"), /env = \["DEPLOY_\*"\]/);
});
