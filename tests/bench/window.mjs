// The real window: a large board against an empty React page, and a huge diff against a small one.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as after } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openWindow } from "../support/window.mjs";
import { addTasks, edit, fixture, medians, memory, percentile, rest } from "./fixture.mjs";
import { against, report } from "./report.mjs";

const ROUNDS = 5;
const ui = fileURLToPath(new URL("../../ui", import.meta.url));

/** Runs `work` in the page, with `frame()` to wait until one is painted and `painted(holds)` until one shows something. */
const inPage = (window, work, ...args) =>
  window.evaluate(`(${work})({
    frame: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))),
    painted: async (holds) => {
      for (let frames = 1; ; frames++) {
        const held = await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 0, holds())));
        if (held) return frames;
      }
    },
  }, ...${JSON.stringify(args)})`);

/** Built as the UI is, with the same React. */
function emptyPage(world) {
  const page = world.at(`${world.path}/empty`);
  page.write({
    "index.html": '<div id="root"></div><script type="module" src="/main.js"></script>',
    "main.js": `import { createElement } from "${ui}/node_modules/react";
      import { createRoot } from "${ui}/node_modules/react-dom/client";
      createRoot(document.getElementById("root")).render(createElement("article", null, "Empty"));`,
  });
  execFileSync(`${ui}/node_modules/.bin/vite`, ["build", "--logLevel=error"], { cwd: page.path });
  return `${page.path}/dist`;
}

/** The proportional set sizes of the window and of WebKit's processes for it. */
function windowMemory(world) {
  const isOurs = (pid) => {
    try {
      const isWindow = /^(muster-desktop|WebKit(WebProc|Network))/.test(
        readFileSync(`/proc/${pid}/comm`, "utf8"),
      );
      return isWindow && readFileSync(`/proc/${pid}/environ`, "latin1").includes(world.musterHome);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter(isOurs)
    .reduce((sum, pid) => sum + memory(pid, "smaps_rollup", "Pss"), 0);
}

/** The time until the window shows a card, and its memory two seconds later. */
export async function launch(world, route, folder = `${ui}/dist`) {
  const window = await openWindow(world, { route, env: { MUSTER_UI_DIR: folder } });
  await inPage(window, ({ painted }) => painted(() => document.querySelector("article")));
  const time = performance.now() - window.launchedAt;
  await after(2000);
  const size = windowMemory(world);
  await window.close();
  return [time, size];
}

async function review({ frame, painted }, route) {
  const decided = () => document.querySelector("nav[aria-label=Files] b")?.textContent;
  const timed = async (work) => {
    const began = performance.now();
    const frames = await work();
    return { time: performance.now() - began, frames };
  };
  const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

  const opening = await timed(() => {
    location.hash = route;
    return painted(() => document.querySelector("[aria-label=Diff] [aria-current=true]"));
  });
  const decisions = [];
  while (decisions.length < 5) {
    await pause(1500);
    const before = decided();
    decisions.push(
      await timed(() => {
        dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
        return painted(() => decided() !== before);
      }),
    );
  }
  await pause(1500);
  const [list, scrolls] = [document.querySelector("[aria-label=Diff]"), []];
  list.scrollTop = 0;
  while (scrolls.length < 30) {
    list.scrollTop += 100;
    scrolls.push(await timed(frame));
  }
  return { opening, decisions, scrolls };
}

export const WINDOW_PARTS = {
  async board(world) {
    const repo = await world.project();
    const [route, empty] = [`/projects/${repo.project.id}`, emptyPage(world)];
    let count = 0;
    for (const wanted of [1000, 10_000]) {
      await addTasks(world, repo, wanted - count);
      count = wanted;
      const [time, size, emptyTime, emptySize] = await medians(ROUNDS, async () => [
        ...(await launch(world, route)),
        ...(await launch(world, route, empty)),
      ]);
      against(
        `Window to a board of ${count.toLocaleString("en")} tasks`,
        time,
        1.5,
        emptyTime,
        "an empty React page",
      );
      report(
        "Its memory",
        size,
        1.3 * emptySize,
        "MiB",
        `: 1.3× the empty page, ${emptySize.toFixed(0)} MiB`,
      );
    }
  },

  async review(world) {
    const repo = await fixture(world, "repo", 10);
    const board = `/projects/${repo.project.id}`;
    const measure = async (size) => {
      const { id, worktree } = await repo.manualTask();
      edit(worktree, 1, size);
      await repo.muster("task", "complete", id);
      await rest(world);
      return medians(3, async () => {
        await repo.muster("hunk", "reset", id, ...(await repo.hunks(id)).slice(0, 9).map((hunk) => hunk.id));
        const window = await openWindow(world, { route: board, env: { MUSTER_UI_DIR: `${ui}/dist` } });
        await window.shows("//article");
        await after(1000);
        const { opening, decisions, scrolls } = await inPage(window, review, `${board}/tasks/${id}`);
        await window.close();
        const median = (samples) =>
          percentile(
            samples.map(({ time }) => time),
            0.5,
          );
        return [
          opening.time,
          median(decisions),
          median(scrolls),
          Math.max(...decisions.map(({ frames }) => frames)),
        ];
      });
    };
    const [small, huge] = [await measure(0.01), await measure(10)];
    for (const [at, [name, factor]] of [
      ["Open a 200,000-line diff", 1.3],
      ["A decision in it", 1.1],
      ["A frame of scrolling", 1.5],
    ].entries()) {
      against(name, huge[at], factor, small[at], "with 200 lines");
    }
    report("Frames until a decision shows", huge[3], 1, "");
  },
};
