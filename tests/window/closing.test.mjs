// Closing the window with the window manager's own key, and what is left afterwards.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { until } from "../support/until.mjs";
import { desktopBin } from "../support/window.mjs";
import { createWorld } from "../support/world.mjs";
import { startDesktop } from "./desktop.mjs";

const QUESTION = "Close Muster?";
/** The question's buttons, by their place in it. */
const [LET_THEM_WORK, STOP_THEM, CANCEL] = [0, 1, 2];
const CLOSE_ANYWAY = 0;

/** With no WebDriver between, so that the program's own end can be seen. */
async function launch(desktop) {
  const program = desktop.spawn(desktopBin);
  const id = await desktop.window("Muster");
  const close = () => desktop.press(id, "alt+F4");
  return {
    id,
    close,
    async closeAndAnswer(place) {
      await close();
      const tabs = Array(place).fill("Tab");
      await desktop.press(await desktop.window(QUESTION), ...tabs, "space");
      await until("the question to go", async () => !(await desktop.windows(QUESTION)).length);
    },
    async ends() {
      await until("the program to end", () => program.exitCode !== null || program.signalCode);
      assert.equal(program.exitCode, 0);
    },
  };
}

test("with no agent at work it just closes, leaves the engine, and comes back at its size", async (t) => {
  const world = createWorld(t);
  const desktop = await startDesktop(world);
  await world.project();
  const { pid } = await world.muster("status");
  const first = await launch(desktop);
  await desktop.run("xdotool", "windowsize", "--sync", first.id, 1100, 720);
  await first.close();
  await first.ends();
  assert.equal((await world.muster("status")).pid, pid);

  const { id } = await launch(desktop);
  await until("the size that it had", async () => (await desktop.size(id)) === "1100x720");
});

test("closing while an agent works asks, and each answer does what it says", async (t) => {
  const world = createWorld(t);
  const desktop = await startDesktop(world);
  const repo = await world.project();
  const turn = await (await addPuppet(t, world)).begin(repo);
  turn.worktree.write({ "a.txt": "half done\n" });
  const assertWorking = async () => {
    assert.equal((await turn.shell("true")).status, 0);
    assert.equal((await repo.muster("task", "show", turn.id)).run.state, "running");
  };

  const first = await launch(desktop);
  await first.closeAndAnswer(CANCEL);
  await assertWorking();
  assert.deepEqual(await desktop.windows("Muster"), [first.id]);

  await first.closeAndAnswer(LET_THEM_WORK);
  await first.ends();
  await assertWorking();

  // An agent that is slow to stop gives the page the time to ask for a new engine.
  turn.end = () => {};
  const second = await launch(desktop);
  await second.closeAndAnswer(STOP_THEM);
  await second.ends();
  await turn.run.ended;
  assert.equal((await world.muster("status")).running, false);
  assert.equal(turn.worktree.read("a.txt"), "half done\n");
});

test("closing asks when the engine is frozen, since its agents may be working", async (t) => {
  const world = createWorld(t);
  const desktop = await startDesktop(world);
  await world.project();
  const { pid } = await world.muster("status");
  const window = await launch(desktop);
  process.kill(pid, "SIGSTOP");
  world.onDispose(() => process.kill(pid, "SIGCONT"));
  await window.closeAndAnswer(CLOSE_ANYWAY);
  await window.ends();
});
