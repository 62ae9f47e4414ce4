// A reader does random things in a large diff, while its files and its engine change under them. After each, they
// are on the hunk that they should be on, can see it, and have all that they typed. MUSTER_SEED picks another walk.

import { test } from "node:test";
import { becomes, diffOf, isReading, press } from "./diff-support.mjs";
import { createFastWorld, openTask } from "./support.mjs";

const SEED = Number(process.env.MUSTER_SEED ?? 1);
const ROUNDS = Number(process.env.MUSTER_ROUNDS ?? 2);
const FILES = 63;
const FUNCTIONS_PER_FILE = 12;
const FOLDERS = ["api", "core", "core/store", "tests", "ui"];

function randomFrom(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  return { below, oneOf: (items) => items[below(items.length)] };
}

/** Files of functions that look alike, as real ones do. Some functions have a change, of one line or of many. */
class Change {
  hunks = [];

  constructor(random) {
    this.paths = Array.from({ length: FILES }, (_, n) => {
      const folder = FOLDERS[Math.floor((n * FOLDERS.length) / FILES)];
      return `${folder}/part${String(n).padStart(2, "0")}.js`;
    });
    for (const path of this.paths) {
      for (let at = random.below(4); at < FUNCTIONS_PER_FILE; at += 2 + random.below(6)) {
        const length = random.oneOf([1, 1, 2, 5, 12, 60]);
        this.hunks.push({ path, at, length, name: `change${this.hunks.length}x` });
      }
    }
  }

  firstLine = ({ name }) => `  const result = ${name}(input);`;

  text(path, hunks = this.hunks) {
    const body = (at) => {
      const hunk = hunks.find((it) => it.path === path && it.at === at);
      if (!hunk) return ["  const result = plain(input);"];
      const more = Array.from({ length: hunk.length - 1 }, (_, n) => `  result.push(${n});`);
      return [this.firstLine(hunk), ...more];
    };
    const lines = Array.from({ length: FUNCTIONS_PER_FILE }, (_, at) => [
      `export function step${at}(input) {`,
      "  if (!input) {",
      "    return null;",
      "  }",
      ...body(at),
      "  return result;",
      "}",
      "",
    ]);
    return lines.flat().join("\n");
  }

  files = (hunks) => Object.fromEntries(this.paths.map((path) => [path, this.text(path, hunks)]));

  placeOf = (hunk) => `${hunk.path}:${this.text(hunk.path).split("\n").indexOf(this.firstLine(hunk)) + 1}`;

  firstIn = (path) => this.hunks.find((hunk) => hunk.path === path);
}

test(`a reader keeps their place and their words, whatever happens (seed ${SEED})`, async (t) => {
  const random = randomFrom(SEED);
  const change = new Change(random);
  const { hunks, paths } = change;
  const world = createFastWorld(t);
  const repository = await world.project(change.files([]));
  const { id, worktree } = await repository.manualTask();
  worktree.write(change.files());
  await repository.muster("task", "complete", id);
  const page = await openTask(world, repository, id);

  let current = hunks[0];
  const typed = [];
  const isAt = (hunk) => isReading(page, change.placeOf(hunk));
  const after = (hunk, by) => hunks[hunks.indexOf(hunk) + by] ?? hunk;

  async function comment() {
    typed.push(`Remark ${typed.length}.`);
    await press(page, "c");
    await page.locator("textarea:focus").press("End");
    await page.keyboard.type(typed.at(-1));
    await press(page, "Escape");
  }

  async function hasAllTyped() {
    await press(page, "Shift+R");
    const listed = async () => (await page.getByRole("dialog").textContent()).match(/Remark \d+\./g) ?? [];
    await becomes(async () => (await listed()).sort(), typed.toSorted());
    await press(page, "Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }

  const steps = {
    async "next hunks"() {
      for (let left = 1 + random.below(5); left > 0; left--) {
        await press(page, "j");
        current = after(current, 1);
      }
    },
    async "previous hunk"() {
      await press(page, "k");
      current = after(current, -1);
    },
    async "next file"() {
      await press(page, "n");
      current = change.firstIn(paths[paths.indexOf(current.path) + 1]) ?? current;
    },
    async accept() {
      await press(page, "a");
      current.isAccepted = true;
      const undecided = hunks.filter(({ isAccepted }) => !isAccepted);
      await becomes(
        async () => (await repository.muster("task", "show", id)).counts.pending,
        undecided.length,
      );
      current = undecided.find((hunk) => hunks.indexOf(hunk) > hunks.indexOf(current)) ?? undecided[0];
    },
    async "filter to another file, and Esc"() {
      const path = random.oneOf(paths.filter((other) => other !== current.path));
      await press(page, "f");
      await page.keyboard.type(path.slice(-9));
      await isAt(change.firstIn(path));
      await press(page, "Escape");
    },
    async "search for a hunk"() {
      current = random.oneOf(hunks);
      await press(page, "/");
      await page.keyboard.type(current.name);
      await page.getByText("1 of 1", { exact: true }).waitFor();
      await press(page, "Escape");
    },
    async "search in vain"() {
      await press(page, "/");
      await page.keyboard.type(`${random.oneOf(hunks).name}zz`);
      await page.getByText("No matches").waitFor();
      await press(page, "Escape");
    },
    async "fold and open"() {
      await press(page, "z");
      await diffOf(page).getByRole("button", { name: current.path, expanded: false }).first().waitFor();
      await press(page, "z");
    },
    "more context": () => press(page, "e"),
    "split, and back": () => press(page, "v", "v"),
    comment,
    async "the agent edits above"() {
      const above = hunks.slice(0, hunks.indexOf(current)).filter(({ isAccepted }) => !isAccepted);
      const edited = above.at(-1) ?? current;
      edited.length += 1 + random.below(40);
      worktree.write({ [edited.path]: change.text(edited.path) });
      const { revision } = await repository.muster("diff", id);
      await page.getByRole("button", { name: `Revision ${revision}`, exact: true }).waitFor();
    },
    reload: () => page.reload(),
    async "the timeline, and back"() {
      await page.getByRole("link", { name: /^Timeline/ }).click();
      await diffOf(page).waitFor({ state: "detached" });
      await page.getByRole("link", { name: /^Changes/ }).click();
    },
    async "a comment while the engine is down, and a reload"() {
      await world.muster("stop");
      await page.getByText("Connection lost").waitFor();
      await comment();
      await world.connection();
      await page.reload();
    },
  };

  await isAt(current);
  const done = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const left = Object.keys(steps); left.length > 0; ) {
      const [name] = left.splice(random.below(left.length), 1);
      done.push(name);
      try {
        await steps[name]();
        await isAt(current);
        await hasAllTyped();
      } catch (cause) {
        throw new Error(`After: ${done.join("; ")}`, { cause });
      }
    }
  }
});
