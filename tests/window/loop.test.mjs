import { test } from "node:test";
import { assertMergedWithoutTimeout } from "../support/retry-task.mjs";
import { button, card, dialog, openWindow, state, text } from "../support/window.mjs";
import { createWorld } from "../support/world.mjs";

const REASON = "the task says to leave the timeouts alone";
const idleAgent = "//textarea[contains(@placeholder, 'This reopens the task')]";

test("the window starts its engine, and goes from the first screen to a merge", async (t) => {
  const world = createWorld(t, { env: { MUSTER_DEMO_FAST: "1" } });
  const window = await openWindow(world);
  const decided = (count, total) => window.shows(text(`${count} of ${total} decided`));

  await window.click(button("Try the demo"));
  await window.click(card("Retry failed uploads") + button("Start"));
  // Opened any earlier, the diff would keep the reader at whichever file was written first.
  await window.shows(card("Retry failed uploads") + text("Your turn"));
  await window.click(`${card("Retry failed uploads")}/a`);
  await window.click("//a[. = 'Agent log']");
  await window.shows(text("Create src/retry.js"));
  await window.shows(idleAgent);

  await window.click("//a[. = 'Changes']");
  await decided(0, 8);
  await window.press("w");
  await window.shows("//textarea");
  await window.type(REASON);
  await window.press("Enter");
  await decided(1, 8);
  await window.click(button("Accept"));
  await decided(2, 8);
  for (const count of [3, 6, 7, 8]) {
    await window.press("g", "Shift+F");
    await decided(count, 8);
  }

  await window.press("Shift+R");
  await window.shows(dialog + text(REASON));
  await window.type("spread the retries out");
  await window.press("Control+Enter");
  await window.lacks(dialog);
  await window.shows(state("Review"));
  await window.press("2");
  await window.shows(idleAgent);

  await window.press("1");
  await decided(6, 7);
  await window.press("a");
  await decided(7, 7);
  await window.click(button("Approve"));
  await window.click(button("Merge"));
  await window.click(dialog + button("Merge"));
  await window.shows(state("Merged"));

  assertMergedWithoutTimeout(world.at((await world.muster("demo")).path));
});

test("the window opens at the route that it is given, and brings back an engine that was stopped", async (t) => {
  const world = createWorld(t);
  const repository = await world.project();
  const { id, worktree } = await repository.manualTask();
  worktree.write({ "a.txt": "first\n" });
  const window = await openWindow(world, { route: `/projects/${repository.project.id}/tasks/${id}` });
  await window.shows(text("0 of 1 decided"));

  await world.muster("stop");
  worktree.write({ "b.txt": "second\n" });
  await window.shows(text("0 of 2 decided"));
});
