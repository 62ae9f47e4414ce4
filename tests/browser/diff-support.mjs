// What the tests of the Changes view share: a task with edits, and ways to read its diff on the page.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { until } from "../support/until.mjs";
import { createFastWorld, openTask, region } from "./support.mjs";

/** "line 1" to "line N", with some replaced. */
export const numbered = (count, edits = {}) =>
  Array.from({ length: count }, (_, index) => `${edits[index + 1] ?? `line ${index + 1}`}\n`).join("");

/** A task with no agent, whose worktree has `edits` over the files of `base`. */
export async function editedTask(t, base, edits, env) {
  const world = createFastWorld(t, env);
  const repository = await world.project(base);
  const { id, worktree } = await repository.manualTask();
  worktree.write(edits);

  return {
    world,
    repository,
    id,
    worktree,

    async open(options) {
      const page = await openTask(world, repository, id, "", options);
      await diffOf(page).waitFor();
      return page;
    },

    /** Waits until the engine, asked apart from the page, has these values for its hunks' `field`. */
    async hasStored(expected, field = "decision") {
      const read = async () => (await repository.hunks(id)).map((hunk) => hunk[field]);
      await becomes(read, expected);
    },
  };
}

/** Waits until `read` gives `expected`, and fails with what it gives if it never does. */
export async function becomes(read, expected) {
  const matches = async () => isDeepStrictEqual(await read(), expected);
  await until("a value", matches, 20_000).catch(async () => assert.deepEqual(await read(), expected));
}

export const diffOf = (page) => region(page, "Diff");

/** The text of the "added", "removed" or "context" lines that are in the page. */
export const linesOf = (page, kind) => page.locator(`[data-line=${kind}]`).allTextContents();

/** The header of the block whose first change is at `place`, such as "a.txt:10". */
export const block = (page, place) => page.getByRole("group", { name: `Change at ${place}`, exact: true });

export const cursorAt = (page, place) =>
  block(page, place).and(page.locator("[aria-current=true]")).waitFor();

export const decided = (page, count, total) => page.getByText(`${count} of ${total} decided`).waitFor();

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function choose(page, menu, item) {
  await page.getByRole("button", { name: menu, exact: true }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

/** Waits until the cursor is on the block at `place`, and one of its added lines is on screen, clear of the headers. */
export function isReading(page, place) {
  const look = () => {
    const list = document.querySelector("[aria-label=Diff]");
    const header = list?.querySelector("fieldset[aria-current=true]");
    if (!header) return undefined;
    const track = header.closest("[data-index]").parentElement;
    const top = Math.max(list.getBoundingClientRect().top, header.getBoundingClientRect().bottom);
    const bottom = Math.min(list.getBoundingClientRect().bottom, track.getBoundingClientRect().bottom);
    const rows = [...list.querySelectorAll("[data-line=added]")].map((line) => line.getBoundingClientRect());
    const isInView = rows.some((row) => row.top >= top - 1 && row.bottom <= bottom + 1);
    return { cursor: header.ariaLabel, isInView };
  };
  return becomes(() => page.evaluate(look), { cursor: `Change at ${place}`, isInView: true });
}
