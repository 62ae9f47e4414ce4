// A disk that is full or read-only, and the limit on watches: each in the test's own namespace.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";
import { confinedWorld, needsNamespace } from "./namespace.mjs";
import { assertExplained, assertReviewSurvived, FULL, halfReviewed } from "./support.mjs";

async function dataOnSmallDisk(t) {
  const confined = await confinedWorld(t);
  const disk = confined.smallDisk(confined.world.musterHome);
  const repo = await confined.world.project();
  await halfReviewed(repo, confined.view);
  return { ...confined, disk, repo };
}

test("a full data disk refuses each change whole, and the same engine goes on", needsNamespace, async (t) => {
  const { world, view, disk, repo } = await dataOnSmallDisk(t);
  await repo.muster("task", "add", "Not started");
  world.write({ "note.txt": "note\n" });
  const { pid } = await world.muster("status");

  disk.fill();
  for (const args of [
    ["task", "add", "Refused"],
    ["comment", 1, "Refused"],
    ["task", "attach", 1, `${world.path}/note.txt`],
    ["task", "start", 2, "--manual"],
    ["review", "approve", 1],
  ]) {
    await assertExplained(repo, args, FULL);
  }
  assert.equal((await repo.muster("task", "list")).tasks.length, 2);

  disk.free();
  assertHas(await repo.muster("task", "show", 1), { column: "completed", attachments: [] });
  await assertReviewSurvived(repo, view);
  const { worktree } = await repo.muster("task", "start", 2, "--manual");
  assert.equal(view({ path: worktree }).read("README.md"), "# Sample\n");
  assertHas(await world.muster("status"), { pid });
});

test(
  "an engine that can't start on a full disk says so, and starts once there is room",
  needsNamespace,
  async (t) => {
    const { world, view, disk, repo } = await dataOnSmallDisk(t);
    await world.muster("stop");
    disk.fill();
    await assertExplained(repo, ["task", "list"], /no space left|disk is full|disk has room/i);
    disk.free();
    await assertReviewSurvived(repo, view);
  },
);

test(
  "a full disk under the repository stops a diff and a merge, and damages nothing",
  needsNamespace,
  async (t) => {
    const { world, inside, view, smallDisk } = await confinedWorld(t);
    const repo = world.repository();
    const disk = smallDisk(repo.path);
    await repo.muster("project", "add");
    await halfReviewed(repo);
    const second = await repo.manualTask();
    await repo.muster("review", "approve", 1);
    const git = (command) => inside(`git -C "$1" ${command}`, repo.path);
    const main = git("rev-parse main");

    disk.fill();
    second.worktree.write({ "late.txt": "late\n" });
    await assertExplained(repo, ["diff", second.id], FULL);
    await assertExplained(repo, ["merge", 1, "--resolve-threads"], FULL);
    assert.equal(git("rev-parse main"), main);

    disk.free();
    assert.equal(git("status --porcelain"), "");
    assert.equal(inside('find "$1" -name "*.lock"', repo.path), "");
    git("fsck --strict");
    assertHas((await repo.hunks(second.id))[0], { added: "late\n" });
    await repo.muster("merge", 1, "--resolve-threads");
    assert.equal(view(repo).read("kept.txt"), "kept\n");
  },
);

test("a read-only data folder is named, and works again once it is writable", needsNamespace, async (t) => {
  const { world, view, disk, repo } = await dataOnSmallDisk(t);
  await world.muster("stop");
  await disk.remount("ro");
  const { message } = await assertExplained(repo, ["task", "add", "Refused"], /read-only/i);
  assert.ok(message.includes(world.musterHome), message);
  await disk.remount("rw");
  await assertReviewSurvived(repo, view);
});

test("a read-only database acknowledges nothing", needsNamespace, async (t) => {
  const { world, inside, onceFree, view, repo } = await dataOnSmallDisk(t);
  const database = `${world.musterHome}/muster.db`;
  await world.muster("stop");
  inside('mount --bind -o ro "$1" "$1"', database);
  await assertExplained(repo, ["task", "add", "Refused"], /read-?only.*writable/is);
  await world.muster("stop");
  await onceFree('umount "$1"', database);
  await assertReviewSurvived(repo, view);
});

for (const name of ["max_inotify_watches", "max_inotify_instances"]) {
  test(`with ${name} used up a task says so, and no edit is merged unseen`, needsNamespace, async (t) => {
    const { world, limit } = await confinedWorld(t);
    limit(name, 0);
    const repo = await world.project();
    const worktree = await halfReviewed(repo);
    const timeline = async () => (await repo.run("task", "timeline", 1)).stdout;
    await until("the notice", async () => /watch/i.test(await timeline()), 10_000);

    await repo.muster("review", "approve", 1);
    worktree.write({ "unseen.txt": "unseen\n" });
    await repo.refusal("merge", 1);
    assert.equal(repo.exists("unseen.txt"), false);
    assert.deepEqual(
      (await repo.hunks(1)).map(({ path }) => path),
      ["kept.txt", "unseen.txt"],
    );

    limit(name, 100);
    await world.muster("stop");
    const card = async () => JSON.stringify((await repo.muster("task", "list")).tasks[0].counts);
    // The second edit comes after the look that an engine takes as it starts.
    for (const file of ["first.txt", "second.txt"]) {
      const before = await card();
      worktree.write({ [file]: "seen\n" });
      await until("the card to follow the files", async () => (await card()) !== before);
    }
  });
}
