// A large diff read in parts, and whole.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, completedTask, numbered, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

const NAMES = Array.from({ length: 30 }, (_, index) => `f${String(index).padStart(2, "0")}.txt`);
const filesWith = (text) => Object.fromEntries(NAMES.map((name) => [name, text(name)]));
/** Characters of several bytes, so that some are cut in two on their way to the command. */
const edited = (name) => numbered({ 3: `${name} Café`, 6: `é\u202e語\n`.repeat(800).trim() });

async function withRoutes(repo, task) {
  const connection = await world.connection();
  const at = (route) => `/api/projects/${repo.project.id}/tasks/${task.id}/diff/${route}`;
  const get = (route) => world.api("GET", at(route), undefined, connection);
  return { repo, ...task, get, addShown: (body) => world.api("POST", at("shown"), body, connection) };
}

async function largeTask() {
  const repo = await newProject(filesWith(() => numbered()));
  return withRoutes(repo, await completedTask(repo, filesWith(edited)));
}

test("the pages of a large diff add up to the whole one, which reaches the command intact", async () => {
  const { repo, id, get } = await largeTask();
  const { stdout } = await repo.run("--json", "diff", id);
  assert.ok(!stdout.includes("\u202e"), "a character that steers the terminal is escaped");
  const whole = JSON.parse(stdout);
  assert.equal(whole.files[29].hunks[1].added, "é\u202e語\n".repeat(800));

  const { diff, files } = await get("summary");
  assert.deepEqual(diff, { ...whole, files: [] });
  const counts = { additions: 801, deletions: 2, hunks: 2, decidable: 2 };
  assert.deepEqual(
    files,
    NAMES.map((path) => ({ path, status: "modified", generated: false, ...counts })),
  );
  const page = (paths) => get(`page?revision=${diff.revision}&path=${paths.join("&path=")}`);
  const pages = [await page(NAMES.slice(0, 7)), await page([...NAMES.slice(7), "absent.txt"])];
  assert.deepEqual(
    pages.flatMap((it) => it.files),
    whole.files,
  );
});

test("a small diff comes whole with its summary", async () => {
  const repo = await newProject();
  const { id, get } = await withRoutes(repo, await completedTask(repo, { "a.txt": numbered({ 3: "new" }) }));
  const [diff, aids] = [await repo.muster("diff", id), await get("aids?revision=1")];
  assert.deepEqual(await get("summary"), { diff, files: [], aids });
  await assert.rejects(get("page?revision=99"), /unknown_revision/);
  await assert.rejects(get("page"), /invalid_input/);
});

test("a page that was only read ahead never lets --rest accept its hunks", async () => {
  const { repo, id, get, addShown } = await largeTask();
  const { revision } = (await get("summary")).diff;
  const [first] = (await get(`page?revision=${revision}&path=f00.txt&path=f01.txt`)).files;
  await get(`search?revision=${revision}&text=cafe`);
  assert.equal((await repo.refusal("hunk", "accept", id, "--rest")).code, "unread");

  await addShown({ revision, hunks: [first.hunks[0].id, "no such hunk"] });
  assertHas(await repo.muster("hunk", "accept", id, "--rest"), { accepted: 1, pending: 59 });
  assert.deepEqual((await get("summary")).files[0].accepted, [first.hunks[0].id]);
});

test("a page is of its summary's revision, whatever has been edited since", async () => {
  const { worktree, get } = await largeTask();
  const { revision } = (await get("summary")).diff;
  worktree.write({ "f00.txt": numbered({ 3: "later" }) });
  assert.equal((await get("summary")).diff.revision, revision + 1);
  const { files } = await get(`page?revision=${revision}&path=f00.txt`);
  assert.equal(files[0].hunks[0].added, "f00.txt Café\n");
});

test("a search counts each shown line once, and minds case only if it has a capital", async () => {
  const { get } = await largeTask();
  const { revision } = (await get("summary")).diff;
  const find = async (text) => (await get(`search?${new URLSearchParams({ revision, text })}`)).files;
  for (const text of ["f29.txt cafe", "f29.txt Cafe"]) {
    assert.deepEqual(await find(text), [{ path: "f29.txt", count: 1 }]);
  }
  // Line 3 is removed, line 4 is context to both hunks, and line 20 is not shown.
  for (const text of ["line 3", "line 4"]) {
    assert.deepEqual(
      await find(text),
      NAMES.map((path) => ({ path, count: 1 })),
    );
  }
  for (const text of ["line 20", "CAFE", ""]) assert.deepEqual(await find(text), []);
});
