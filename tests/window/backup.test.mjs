// The window when no engine can start, because the database is damaged.

import { test } from "node:test";
import { button, card, openWindow, text } from "../support/window.mjs";
import { createWorld } from "../support/world.mjs";
import { startDesktop } from "./desktop.mjs";

test("a damaged database is met with the newest backup, and one click brings the board back", async (t) => {
  const world = createWorld(t);
  const desktop = await startDesktop(world);
  const repo = await world.project();
  await repo.muster("task", "add", "Backed up");
  await world.muster("stop");
  world.write({ "data/muster.db": Buffer.alloc(4096, 7) });

  const window = await openWindow(world, { env: desktop.env });
  await window.shows(text("The newest backup is of"));
  await window.click(button("Restore the newest backup"));
  await window.shows(card("Backed up"));
});
