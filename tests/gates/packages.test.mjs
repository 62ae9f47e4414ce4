// Dependencies: what a diff says of them, rejecting one, and lockfiles that conflict.

import assert from "node:assert/strict";
import { test } from "node:test";
import { atRest, happenings, jobsOf, refusedMerge } from "../support/gates.mjs";
import { assertHas, sharedWorld } from "../support/tasks.mjs";
import { ENV, MANAGERS, sh } from "./package-managers.mjs";

const { world, newProject } = sharedWorld({ env: ENV });
const { npm } = MANAGERS;

async function projectOf(manager, files = {}) {
  const repo = await newProject({ ...manager.files, ...files });
  await sh(repo, manager.lock);
  repo.commit("Lock");
  return repo;
}

const add = (folder, manager, ...names) =>
  sh(folder, [manager.add, ...names.map((name) => name + manager.packages[name])].join(" "));

async function taskAdding(repo, manager, ...names) {
  const task = await repo.manualTask(`Add ${names.join(" and ")}`);
  await add(task.worktree, manager, ...names);
  await repo.muster("task", "complete", task.id);
  return task;
}

const listed = async (repo, id) => (await repo.muster("diff", id)).dependencies;
const namesIn = async (repo, id) => (await listed(repo, id)).map(({ name }) => name);
const countsOf = async (repo, id) => (await repo.muster("diff", id)).counts;

async function acceptAll(repo, id) {
  await repo.muster("diff", id);
  await repo.muster("hunk", "accept", id, "--rest");
}

for (const [name, manager] of Object.entries(MANAGERS)) {
  const { manifest, lockfile, brought } = manager;
  const packages = Object.keys(manager.packages);

  test(`${name}: tasks that each add a package merge one after another, on their first approval`, async () => {
    const repo = await projectOf(manager);
    const tasks = [];
    for (const added of packages.slice(0, name === "npm" ? 5 : 3)) {
      const { id } = await taskAdding(repo, manager, added);
      await acceptAll(repo, id);
      await repo.muster("review", "approve", id);
      tasks.push({ id, added, version: (await listed(repo, id))[0].to });
    }
    for (const { id } of tasks) {
      assertHas(await repo.muster("task", "show", id), { conflicts: [] });
      assert.ok((await repo.muster("merge", id)).mergedCommit);
      assert.deepEqual(await happenings(repo, id, "approvalLapsed"), []);
    }
    for (const { added, version } of tasks) {
      assert.ok(repo.read(manifest).includes(added) && repo.read(lockfile).includes(version), added);
    }
    await sh(repo, manager.verify);
    assert.equal(repo.git("status", "--porcelain"), "");
  });

  test(`${name}: a rejected package leaves the manifest and the lockfile, and the rest stays accepted`, async () => {
    const repo = await projectOf(manager);
    const [rejected, kept] = packages;
    const { id, worktree } = await taskAdding(repo, manager, rejected, kept);
    const change = (await listed(repo, id)).find((it) => it.name === rejected);
    assertHas(change, { from: null, manifest, lockfile, concerns: [] });
    assert.match(change.to, /^\d+\.\d+\.\d+/);
    assert.deepEqual(
      change.brings.map((it) => it.name),
      [brought],
    );
    await acceptAll(repo, id);
    const before = worktree.read(lockfile);

    await repo.muster("package", "reject", id, rejected, "-m", "Too much for this");
    assert.deepEqual(await namesIn(repo, id), [kept]);
    assert.doesNotMatch(
      worktree.read(manifest) + worktree.read(lockfile),
      new RegExp(`${rejected}|${brought}\\b`),
    );
    assertHas(await countsOf(repo, id), { unread: 0, dropped: 0 });
    await sh(worktree, manager.verify);

    await repo.muster("undo", id);
    assert.equal(worktree.read(lockfile), before);
    assertHas(await countsOf(repo, id), { unread: 0, dropped: 0 });
  });
}

test("a package whose line of the manifest is rejected doesn't land through the lockfile", async () => {
  const repo = await projectOf(npm);
  await add(repo, npm, "inherits", "isarray", "ms");
  repo.commit("Depend on some");
  const { id } = await taskAdding(repo, npm, "is-odd", "left-pad");
  await acceptAll(repo, id);

  const hunk = (await repo.hunks(id)).find((it) => it.path === "package.json" && it.added.includes("is-odd"));
  await repo.muster("hunk", "reject", id, hunk.id);
  assert.match(
    (await refusedMerge(repo, id, "invalid_input", "--accepted")).message,
    /is-odd would land through the lockfile/,
  );

  await repo.muster("review", "approve", id);
  assert.match((await repo.run("merge", id)).stdout, /Run `npm install` in your checkout/);
  assert.doesNotMatch(repo.read("package-lock.json"), /is-odd|is-number/);
  assert.match(repo.read("package-lock.json"), /left-pad/);
  await sh(repo, npm.verify);
});

test("the terminal names each package, and says what to do about one that can't be rejected", async () => {
  const repo = await projectOf(npm);
  const { id } = await taskAdding(repo, npm, "is-odd");
  assert.match(
    (await repo.run("diff", id)).stdout,
    /^Packages\n {2}\+ is-odd 3\.0\.1 {2}package\.json, with 1 other package\n/,
  );
  assert.match((await repo.run("package", "list", id)).stdout, /\n {6}\+ is-number 6\.0\.0\n/);
  assert.match((await repo.run("task", "show", id)).stdout, /packages +\+ is-odd 3\.0\.1/);
  assert.match((await repo.refusal("package", "reject", id, "is-number")).message, /comes with is-odd/);
  assert.match((await repo.refusal("package", "reject", id, "is-even")).message, /changes no package named/);
});

test("an update settles the lockfile, keeps what was accepted, and sets the worktree up again", async () => {
  const repo = await projectOf(npm, { "muster.toml": '[worktree]\nsetup = "npm ci"\n' });
  await repo.muster("project", "trust");
  const { id, worktree } = await repo.manualTask();
  await atRest(world, repo, id);
  await add(worktree, npm, "left-pad");
  await acceptAll(repo, id);
  await add(repo, npm, "ms");
  repo.commit("Add ms");

  assertHas(await repo.muster("task", "update", id), { openConflicts: [] });
  await atRest(world, repo, id);
  assert.ok(worktree.exists("node_modules/ms"));
  assert.deepEqual(await namesIn(repo, id), ["left-pad"]);
  assertHas(await countsOf(repo, id), { unread: 0, dropped: 0 });
});

test("a settled lockfile with a version that neither side had comes back for review", async () => {
  const repo = await projectOf(npm);

  const { id, worktree } = await repo.manualTask();
  await add(worktree, npm, "left-pad");
  worktree.write({
    "package.json": worktree
      .read("package.json")
      .replace('"left-pad"', '"isarray": "2.0.5",\n    "left-pad"'),
  });
  await repo.muster("task", "complete", id);
  assert.equal((await listed(repo, id))[0].concerns[0].kind, "notLocked");
  await acceptAll(repo, id);
  await repo.muster("review", "approve", id);
  await add(repo, npm, "ms");
  repo.commit("Add ms");

  assert.match((await refusedMerge(repo, id, "lockfile_differs")).message, /isarray 2\.0\.5 is new/);
  assertHas(await repo.muster("task", "show", id), { column: "review", behind: false });
  const unread = (await repo.hunks(id, "--pending")).map(({ path }) => path);
  assert.deepEqual([...new Set(unread)], ["package-lock.json"]);
  assert.equal((await countsOf(repo, id)).dropped, 0);
});

test("when the package manager fails, the conflict stays one and says why", async () => {
  const repo = await projectOf(npm);
  const { id } = await taskAdding(repo, npm, "left-pad", "isarray");
  await repo.muster("review", "approve", id);
  await add(repo, npm, "ms");
  repo.commit("Add ms", {
    "package.json": repo.read("package.json").replace('"ms"', '"gone": "file:gone.tgz",\n    "ms"'),
  });

  const { message } = await refusedMerge(repo, id, "merge_conflict");
  assert.match(
    message,
    /conflicts with main in package-lock\.json, and the package-lock\.json update failed/,
  );
  assertHas((await jobsOf(repo, id))[0], { kind: "lockfile", state: "failed" });
  const { openConflicts } = await repo.muster("task", "update", id);
  assert.deepEqual(
    openConflicts.map(({ path }) => path),
    ["package-lock.json"],
  );
});

test("a rejected upgrade doesn't stay because another new package could use it", async () => {
  const repo = await projectOf(npm);
  await sh(repo, `${npm.add} ms@2.0.0`);
  repo.commit("Add ms");
  const { id, worktree } = await repo.manualTask();
  await sh(worktree, `${npm.add} ms@2.1.3 humanize-ms@1.2.1`);
  await repo.muster("package", "reject", id, "ms");
  assert.deepEqual(await namesIn(repo, id), ["humanize-ms"]);
  assert.doesNotMatch(worktree.read("package-lock.json"), /2\.1\.3/);
});

test("a version that is rejected in pnpm's catalog leaves the lockfile", async () => {
  const catalog = (version) => ({ "pnpm-workspace.yaml": `catalog:\n  ms: ${version}\n` });
  const manifest = { "package.json": '{ "dependencies": { "ms": "catalog:" } }\n' };
  const repo = await projectOf(MANAGERS.pnpm, { ...manifest, ...catalog("2.0.0") });
  const { id, worktree } = await repo.manualTask();
  worktree.write({ ...catalog("2.1.3"), "notes.txt": "kept\n" });
  await sh(worktree, `${MANAGERS.pnpm.lock} --no-frozen-lockfile`);
  await repo.muster("task", "complete", id);
  assertHas((await listed(repo, id))[0], { name: "ms", from: "2.0.0", to: "2.1.3", concerns: [] });
  await repo.muster("hunk", "reject", id, "--file", "pnpm-workspace.yaml");
  await repo.muster("review", "approve", id);
  assert.equal(worktree.read("pnpm-lock.yaml"), repo.read("pnpm-lock.yaml"));
});

test("rejecting a package doesn't hide that an accepted change of its manifest was dropped", async () => {
  const repo = await projectOf(npm, {
    "package.json": '{\n  "name": "shop",\n  "license": "ISC",\n  "version": "1.0.0"\n}\n',
  });
  const { id, worktree } = await taskAdding(repo, npm, "ms");
  const manifest = worktree.read("package.json");
  worktree.write({ "package.json": manifest.replace('"shop"', '"store"') });
  await acceptAll(repo, id);
  worktree.write({ "package.json": manifest });
  await repo.muster("package", "reject", id, "ms");
  assert.equal((await countsOf(repo, id)).dropped, 1);
});
