import assert from "node:assert/strict";
import { test } from "node:test";
import { latch, quoted } from "../support/gates.mjs";
import { configuredProject } from "./gates-support.mjs";
import { button, region } from "./support.mjs";

test("suggestions are marked untried, and after a try only those that passed are used", async (t) => {
  const files = { Makefile: "test:\n\ttrue\nlint:\n\t@echo untidy; false\n" };
  const { api, open } = await configuredProject(t, "", { files });
  const page = await open();
  const offer = region(page, "Suggested commands");

  await offer.getByText("Untried", { exact: true }).waitFor();
  assert.deepEqual(await api("GET", "/check"), { check: null });
  await button(offer, "Try them").click();
  await offer.getByText("Failed on main").waitFor();
  await offer.getByText("untidy").waitFor();
  assert.equal(await offer.getByText("Untried", { exact: true }).count(), 0);

  await button(offer, "Use those that passed").click();
  await page.getByText("Saved muster.toml").waitFor();
  assert.deepEqual((await api("GET", "/settings")).config.checks, { test: "make test" });
});

test("Settings runs the checks on the target, shows their output through a reload, and stops them", async (t) => {
  const held = await latch(t);
  const config = `[checks]\nslow = ${quoted(`echo be''gun; ${held.command}`)}\nlint = 'no-such-linter'\n`;
  const { open } = await configuredProject(t, config);
  const page = await open("/settings");
  const section = region(page, "On the target");

  await section.getByText("Not ready: checks.lint needs no-such-linter").waitFor();
  await button(section, "Run on main").click();
  const running = await held.next();
  await section.getByText("begun").waitFor();
  await page.reload();
  await button(section, "slow").click();
  await region(page.getByRole("dialog"), "Output").getByText("begun").waitFor();
  await page.keyboard.press("Escape");

  await button(section, "Stop").click();
  await running.ended;
  await section.getByText("Stopped on main").waitFor();
  await button(section, "Run on main").waitFor();
});
