import assert from "node:assert/strict";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { until } from "../support/until.mjs";
import { button, dialog, openWindow, text } from "../support/window.mjs";
import { createWorld } from "../support/world.mjs";

test("a preview starts once it is trusted, and opens in the system's browser, not over the app", async (t) => {
  const world = createWorld(t);
  script(world, "home/bin/xdg-open", 'echo "$1" > "$HOME/part" && mv "$HOME/part" "$HOME/opened"');
  const config = "[worktree]\nports = ['web']\n[run]\nweb = 'echo Listening; exec tail -f /dev/null'\n";
  const repository = await world.project({ "muster.toml": config });
  const { id } = await repository.manualTask();
  const { ports } = await repository.muster("task", "show", id);
  const route = `/projects/${repository.project.id}/tasks/${id}`;
  const window = await openWindow(world, { route, env: { PATH: `${world.home}/bin:${world.env.PATH}` } });

  await window.click(button("Start"));
  await window.click(dialog + button("Trust these commands"));
  await window.shows("//pre[. = 'Listening']");
  await window.click("//a[. = 'Open preview']");
  await until("the browser to be opened", () => world.exists("home/opened"));
  assert.equal(new URL(world.read("home/opened")).port, String(ports.web));
  await window.shows(text(`Ports: web ${ports.web}`));
});
