import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { test } from "node:test";
import { button, card, createFastWorld, openPage } from "./support.mjs";

test("a card names the file that makes its diff too large, and one click leaves it out", async (t) => {
  const world = createFastWorld(t);
  const { worktree } = await (await world.project()).manualTask("Export the data");
  const page = await openPage(world, "/projects/1");
  worktree.write({ "work.txt": "the real work\n", "out/dump.bin": "" });
  truncateSync(`${worktree.path}/out/dump.bin`, 1 << 30);

  await card(page, "with out/dump.bin, and the limit is 256 MiB").getByText("Export the data").click();
  await button(page, "Leave it out").click();
  await page.getByText("the real work").waitFor();
  await page.getByText("out/dump.bin is withheld").waitFor();
  await button(page, "Leave it out").waitFor({ state: "detached" });
  assert.ok(worktree.exists("out/dump.bin"));
});
