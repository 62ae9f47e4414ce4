import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";
import { openBoard } from "./support.mjs";

const markup = (name) => `<img src=x onerror=f()><b>${name}`;

test("markup from people, agents and repositories is shown as text on every page", async (t) => {
  const world = createWorld(t);
  const repo = await world.project(undefined, { name: markup("project") });
  const puppet = await addPuppet(t, world);
  const branch = "<img/src=x><b>branch";
  repo.git("branch", branch);
  await repo.muster("member", "add", "ann", "--agent", puppet.name);
  const flags = ["--label", markup("label"), "--description", markup("description"), "--target", branch];
  await repo.muster("task", "add", markup("title"), ...flags);
  await repo.muster("task", "start", 1, "--agent", puppet.name);
  const turn = await puppet.nextTurn();
  turn.say(markup("words"));
  turn.update({ sessionUpdate: "tool_call", toolCallId: "1", title: markup("tool"), status: "completed" });
  await turn.call("task_add_comment", { taskId: 1, text: markup("comment") });
  await turn.call("message_send", { to: "user", text: markup("message") });
  turn.askToUse(markup("command"));
  await until("the request", async () => (await repo.muster("task", "show", 1)).attention === "permission");

  const page = await openBoard(world, repo);
  for (const [route, texts] of [
    ["", ["project", "title", "label", "message"].map(markup)],
    ["/tasks/1/log", [...["description", "words", "tool", "command"].map(markup), branch]],
    ["/tasks/1/timeline", [markup("comment")]],
  ]) {
    await page.evaluate((hash) => location.assign(hash), `#/projects/1${route}`);
    for (const text of texts)
      await page.getByText(text).first().waitFor({ state: "attached", timeout: 10_000 });
    assert.equal(await page.locator("img[src=x]").count(), 0, route);
  }
});
