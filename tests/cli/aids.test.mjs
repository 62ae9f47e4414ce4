// Groups, the reading order, names, and the person's own fixes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { script } from "../support/gates.mjs";
import { AFTER, BEFORE } from "../support/mechanical.mjs";
import {
  assertHas,
  completedTask,
  decide,
  decisions,
  land,
  numbered,
  sharedWorld,
} from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

async function mechanicalTask(more = {}) {
  const repo = await newProject(BEFORE);
  const task = await completedTask(repo, { ...AFTER, ...more });
  const diff = await repo.muster("diff", task.id, "--aids");
  return { ...task, repo, diff, ...Object.fromEntries(diff.groups.map((group) => [group.kind, group])) };
}

const placesOf = (occurrences) => occurrences.map(({ path, line }) => `${path}:${line}`);

test("a group lists only what it explains, and is decided and undone in one step", async () => {
  const { repo, id, diff, repeated, moved, format } = await mechanicalTask();
  assert.deepEqual(
    [repeated, moved, format].map(({ label, hunkIds }) => [label, hunkIds.length]),
    [
      ["`load` becomes `fetch`", 6],
      ["`total` moved from cart.py to prices.py", 1],
      ["Formatting only: the syntax tree is the same", 1],
    ],
  );
  assert.deepEqual(placesOf(repeated.remaining), ["missed.py:1", "missed.py:5"]);
  assertHas(diff.reading, { changedLines: 29, linesToRead: 5 });
  assert.equal((await repo.muster("task", "show", id)).linesToRead, 5);
  assert.equal(diff.reading.order[0], "store.py");
  assert.deepEqual(
    diff.files.map(({ path }) => path),
    diff.reading.order.toSorted(),
  );
  assert.equal((await repo.muster("diff", id)).groups, undefined);

  const { stdout } = await repo.run("diff", id, "--aids");
  assert.match(
    stdout,
    /^5 of 29 lines to read\n.*old name remains in 2 places.*fetch\(key\) \+ 1.*Folded: 7 hunks/s,
  );
  assert.doesNotMatch(stdout, /sizes/);

  assertHas(await repo.muster("hunk", "accept", id, "--group", repeated.id), { accepted: 6, pending: 4 });
  assert.equal((await decisions(repo, id))["return fetch(key) + 1"], "pending");
  await repo.muster("undo", id);
  await repo.muster("hunk", "reject", id, repeated.hunkIds[1]);
  assertHas(await repo.muster("hunk", "accept", id, "--group", repeated.id.slice(0, 6)), {
    accepted: 5,
    rejected: 1,
  });
});

test("a branch that is added for review has its figure on the card", async () => {
  const repo = await newProject(BEFORE);
  repo.git("switch", "--quiet", "--create", "work");
  repo.commit("Tidy", AFTER);
  repo.git("switch", "--quiet", "main");
  assert.equal((await repo.muster("task", "add", "Review it", "--from", "work")).linesToRead, 5);
});

test("a group that has gained a member since it was read is refused", async () => {
  const { repo, id, worktree, repeated } = await mechanicalTask();
  worktree.write({ "missed.py": BEFORE["missed.py"].replaceAll("load", "fetch") });
  assert.match((await repo.refusal("hunk", "accept", id, "--group", repeated.id)).message, /no group/);
  assert.equal((await repo.muster("task", "show", id)).counts.accepted, 0);
});

test("deciding one end of a move against the other warns that code is lost or doubled", async () => {
  const { repo, id, moved } = await mechanicalTask();
  const rejected = await repo.run("hunk", "reject", id, "--group", moved.id);
  assert.match(rejected.stdout, /warning: `total` would be doubled/);
  assert.equal((await decide(repo, id, "reject", "import decimal")).warnings, undefined);
  assert.match(
    (await repo.muster("hunk", "accept", id, "--group", moved.id)).warnings[0],
    /`total` would be lost/,
  );
  assert.equal((await decide(repo, id, "reject", "import decimal", "--lines", "1")).warnings, undefined);
});

test("what is protected comes first and is never folded, nor is an edit of what was accepted", async () => {
  const config = { "muster.toml": '[review]\nprotected = ["b.py"]\n' };
  const repo = await newProject({ ...BEFORE, ...config });
  const { id, worktree } = await completedTask(repo, { ...AFTER, "style.py": "sizes = [1, 2, 3]\n" });
  await decide(repo, id, "accept", "sizes");
  worktree.write({ "style.py": AFTER["style.py"] });

  const { groups, reading } = await repo.muster("diff", id, "--aids");
  assert.equal(reading.order[0], "b.py");
  const grouped = groups.flatMap(({ files }) => files.map(({ path }) => path));
  assert.deepEqual(grouped.toSorted(), ["a.py", "c.py", "cart.py", "store.py"]);
});

test("--whitespace leaves indentation that changes a block, and white space in a string", async () => {
  const repo = await newProject({
    "a.py": "if a:\n    b()\nc()\n",
    "a.js": "a('b c');\n",
    "b.js": "a(1,2);\n",
  });
  const { id } = await completedTask(repo, {
    "a.py": "if a:\n    b()\n    c()\n",
    "a.js": "a('bc');\n",
    "b.js": "a(1, 2);\n",
  });
  assert.deepEqual(
    (await repo.hunks(id)).map(({ whitespaceOnly }) => whitespaceOnly),
    [false, false, true],
  );
  assertHas(await repo.muster("hunk", "accept", id, "--whitespace"), { accepted: 1, pending: 2 });
});

test("a name is found in unchanged files too, and so are the callers that a change missed", async () => {
  const { repo, id } = await mechanicalTask();
  const { occurrences } = await repo.muster("name", "find", id, "fetch");
  assert.deepEqual(placesOf(occurrences.filter(({ role }) => role === "definition")), ["store.py:1"]);
  assert.deepEqual(placesOf(occurrences.filter(({ role }) => role === "call")), [
    "a.py:5",
    "b.py:5",
    "c.py:5",
  ]);

  const { functions } = await repo.muster("name", "callers", id);
  const load = functions.find(({ name }) => name === "load");
  assert.deepEqual([load.removed, placesOf(load.callers)], [true, ["missed.py:1", "missed.py:5"]]);
  assert.match(
    (await repo.run("name", "callers", id)).stdout,
    /load is removed from store\.py\n.*goes by name/s,
  );
  assert.equal((await repo.refusal("name", "find", id, "a.*")).code, "invalid_input");
});

test("an edited hunk is the person's accepted revision, keeps the file's bytes, and can be undone", async () => {
  const latin1 = (text) => Buffer.from(text, "latin1");
  const repo = await newProject({ "a.txt": latin1("one\r\ntwo\r\nthree\r\nfour\r\n") });
  const agents = latin1("one\r\ncaf\xe9 2\r\nthree\r\n4\r\n");
  const { id, worktree } = await completedTask(repo, { "a.txt": agents });
  const [hunk] = await repo.hunks(id);
  assert.match((await repo.refusal("hunk", "edit", id, hunk.id, "--text", "thé")).message, /not UTF-8/);

  await repo.muster("hunk", "edit", id, hunk.id, "--text", "caf\\xe9 two\nmore");
  const edited = latin1("one\r\ncaf\xe9 two\r\nmore\r\nthree\r\n4\r\n");
  assert.deepEqual(worktree.bytes("a.txt"), edited);
  assert.deepEqual(
    (await repo.hunks(id)).map(({ decision }) => decision),
    ["accepted", "pending"],
  );
  assert.equal((await repo.muster("revision", "list", id)).revisions.at(-1).author, "user");
  assert.equal((await repo.refusal("hunk", "edit", id, hunk.id, "--text", "late")).code, "unknown_hunk");

  await repo.muster("undo", id);
  assert.deepEqual(worktree.bytes("a.txt"), agents);
  assertHas((await repo.muster("diff", id)).counts, { pending: 2, dropped: 0 });
  await repo.muster("redo", id);
  await land(repo, id);
  assert.deepEqual(repo.bytes("a.txt"), edited);
});

test("editing an accepted hunk back to the base drops nothing, and git's editor can do the editing", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "a.txt": numbered({ 3: "three", 9: "nine" }) });
  await decide(repo, id, "accept", "three");
  script(world, "editor", 'echo "line 3" > "$1"');
  repo.git("config", "core.editor", `${world.path}/editor`);
  await repo.muster("hunk", "edit", id, (await repo.hunks(id))[0].id);
  assertHas((await repo.muster("diff", id)).counts, { total: 1, pending: 1, dropped: 0 });
});

test("a suggestion accepts no line that is still unread, and is refused once its lines have changed", async () => {
  const repo = await newProject();
  const { id, worktree } = await completedTask(repo, {
    "a.txt": numbered({ 3: "tree", 9: "nien", 10: "unread" }),
  });
  const suggest = (line, text) =>
    repo.muster("comment", id, `\`\`\`suggestion\n${text}\n\`\`\``, "--file", "a.txt", "--line", line);
  const [whole, part, late] = [await suggest(3, "three"), await suggest(9, "nine"), await suggest(9, "9")];

  await repo.muster("thread", "apply", id, whole.id);
  assert.equal((await decisions(repo, id)).three, "pending", "what it removes was never shown");
  await repo.muster("undo", id);
  await repo.muster("diff", id);
  await repo.muster("thread", "apply", id, whole.id);
  await repo.muster("thread", "apply", id, part.id);
  assert.deepEqual(await decisions(repo, id), { three: "accepted", "nine\nunread": "pending" });
  assert.match((await repo.refusal("thread", "apply", id, late.id)).message, /have changed/);
  assert.equal(worktree.read("a.txt"), numbered({ 3: "three", 9: "nine", 10: "unread" }));
  assert.match((await repo.refusal("comment", id, "Why?", "--ask")).message, /no agent/);
});
