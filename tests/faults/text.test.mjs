// What people, agents and repositories write stays text: no shell, git option, path or terminal reads it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { assertHas, completedTask, land, sharedWorld } from "../support/tasks.mjs";

const { world, newProject } = sharedWorld();

/** Whatever reads one of these as more than text leaves a file of this name in the world. */
const MARK = "was-run";
const SHELL = `$(touch ${MARK})\`touch ${MARK}\`';touch ${MARK};'"`;
const ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b1A\u202e";
const TEXTS = [
  `--output=${MARK}`,
  `../../${MARK}`,
  SHELL,
  "<img src=x onerror=f()>",
  "');DROP TABLE tasks;--",
  "{{ 7*7 }} {0} %s",
];

function assertNothingRan() {
  const marks = readdirSync(world.path, { recursive: true }).filter((path) => basename(path) === MARK);
  assert.deepEqual(marks, []);
}

test("titles, labels, descriptions and comments come back as typed, and a title names no path", async () => {
  const repo = await newProject();
  for (const text of TEXTS) {
    const { id } = await repo.muster("task", "add", `--label=${text}`, `--description=${text}`, "--", text);
    const { worktree } = await repo.muster("task", "start", id, "--manual");
    assert.match(worktree.replace(world.musterHome, ""), /^\/worktrees\/[a-z0-9-]+\/[0-9][a-z0-9-]*$/);
    await repo.muster("comment", id, "--", text);
    const task = await repo.muster("task", "show", id);
    assertHas(task, { title: text, description: text, labels: [text] });
    assert.equal(task.comments[0].text, text);
    const { hits } = await repo.muster("search", "--", text);
    assert.deepEqual([...new Set(hits.map(({ task }) => task))], [id], text);
  }
  assertNothingRan();
});

test("a title and a path pass through setup, checks and a commit as text", async () => {
  const toml = '[worktree]\nsetup = "env > /dev/null"\n[checks]\nlist = "ls"\n';
  const repo = await world.project({ "muster.toml": toml }, { name: `-${SHELL}` });
  await repo.muster("project", "trust");
  const title = TEXTS.join(" ");
  await repo.muster("task", "add", "--", title);
  const { worktree } = await repo.muster("task", "start", 1, "--manual", "--wait");
  const names = TEXTS.filter((text) => !text.includes("/"));
  world.at(worktree).write(Object.fromEntries(names.map((name) => [name, name])));
  await repo.muster("task", "complete", 1);
  await land(repo, 1);
  assert.ok(repo.git("log", "-1", "--format=%s").startsWith(title));
  for (const name of names) assert.equal(repo.read(name), name);
  assertNothingRan();
});

test("a branch named like a command or an option is only a branch", async () => {
  const repo = await newProject();
  for (const [index, branch] of [`$(>${MARK})\`>${MARK}\`;'"<b>`, `--output=${MARK}`].entries()) {
    repo.git("update-ref", `refs/heads/${branch}`, "main");
    const added = await repo.run("--json", "task", "add", "T", `--target=${branch}`);
    // git itself won't make or check out a branch with a leading dash, so Muster may refuse one.
    if (added.status !== 0 && branch.startsWith("-")) {
      assert.ok(JSON.parse(added.stdout).error.message.includes(branch));
      continue;
    }
    const { id } = JSON.parse(added.stdout);
    world.at((await repo.muster("task", "start", id, "--manual")).worktree).write({ "b.txt": `${index}\n` });
    await repo.muster("task", "complete", id);
    await land(repo, id);
    assert.equal(repo.git("show", `refs/heads/${branch}:b.txt`), `${index}`);
  }
  for (const name of ["../../HEAD", "main~0", "main:a.txt", "@{-1}", "ma*", `--upload-pack=touch ${MARK}`]) {
    await repo.refusal("task", "add", "T", `--target=${name}`);
  }
  await repo.refusal("task", "add", "T", `--from=--upload-pack=touch ${MARK}`);
  assert.equal(repo.exists("b.txt"), false);
  assertNothingRan();
});

test("a member's name can hold none of it", async () => {
  const repo = await newProject();
  await world.muster("agent", "add", "cat", "--", "cat");
  for (const name of [...TEXTS, `a${ESCAPES}`, "a/../b", "a\nb"]) {
    assert.match((await repo.refusal("member", "add", "--agent", "cat", "--", name)).message, /name/);
  }
  assert.deepEqual((await repo.muster("member", "list")).members, []);
});

test("an attachment stays in its task's folder, whatever its name", async () => {
  const repo = await newProject();
  await repo.muster("task", "add", "T");
  const connection = await world.connection();
  const route = `/api/projects/${repo.project.id}/tasks/1/attachments`;
  for (const name of [
    ...TEXTS,
    ESCAPES,
    "..",
    `${world.path}/${MARK}`,
    "..\\..\\a",
    "a\0b",
    "",
    "文".repeat(300),
    "𠀀".repeat(300),
  ]) {
    const { path } = await world.api("POST", `${route}?name=${encodeURIComponent(name)}`, name, connection);
    assert.equal(dirname(dirname(path)), `${world.musterHome}/attachments`);
    assert.match(basename(path), /^\d+-[\p{L}\d._-]+$/u);
    assert.equal(world.read(path), JSON.stringify(name));
  }
  assertNothingRan();
});

test("a path that leaves the worktree names nothing", async () => {
  const repo = await newProject();
  const { id } = await completedTask(repo, { "b.txt": "b\n" });
  const connection = await world.connection();
  await repo.hunks(id);
  world.write({ "outside.txt": "not the task's\n" });
  for (const path of ["../../../../outside.txt", `${world.path}/outside.txt`]) {
    const route = `/api/projects/${repo.project.id}/tasks/${id}`;
    for (const [rest, body] of [
      ["/comments", { text: "Why", file: path, line: 1 }],
      ["/decisions", { decision: "rejected", group: { kind: "file", path } }],
      ["/actions", { action: "include", path }],
    ]) {
      await assert.rejects(world.api("POST", route + rest, body, connection), /: 4\d\d .*outside\.txt/);
    }
    for (const rest of ["/blobs/", "/attachments/", "/log?reviewer="]) {
      await assert.rejects(
        world.api("GET", route + rest + encodeURIComponent(path), undefined, connection),
        /: 4\d\d /,
      );
    }
  }
  for (const path of [`/${world.path}/outside.txt`, `/${"..%2f".repeat(12)}${world.path}/outside.txt`]) {
    assert.doesNotMatch(await (await fetch(connection.url + path)).text(), /not the task's/);
  }
});

test("messages and agents' words arrive as written, and their escapes reach no terminal", async (t) => {
  const repo = await newProject();
  const puppet = await addPuppet(t, world);
  const words = (name) => `${TEXTS.join(" ")} ${name}${ESCAPES}end`;
  const branch = "branch\u009b1A\u202eend";
  repo.git("branch", branch);
  await repo.muster(
    "task",
    "add",
    "T",
    `--label=label${ESCAPES}end`,
    `--description=${words("description")}`,
    `--target=${branch}`,
  );
  await repo.muster("task", "start", 1, "--manual");
  await repo.muster("member", "add", "ann", "--agent", puppet.name);
  await repo.muster("message", "send", "--to", "ann", "--", words("question"));
  const turn = await puppet.nextTurn();
  assert.ok(turn.prompt.includes(TEXTS.join(" ")), turn.prompt);
  await turn.call("message_send", { to: "user", text: words("answer") });
  turn.say(words("thought"));
  turn.end();
  await turn.run.ended;

  const { messages } = await repo.muster("message", "list");
  for (const name of ["question", "answer"])
    assert.ok(
      messages.some(({ text }) => text === words(name)),
      name,
    );
  for (const [args, names] of [
    [["task", "list"], ["label"]],
    [
      ["task", "show", 1],
      ["label", "description", "branch"],
    ],
    [["search", "description"], ["description"]],
    [
      ["message", "list"],
      ["question", "answer"],
    ],
    [["member", "log", "ann"], ["thought"]],
    [["inbox"], []],
    [["project", "export"], []],
  ]) {
    const { stdout } = await repo.run(...args);
    assert.doesNotMatch(stdout.replaceAll("\n", ""), /[\p{Cc}\u202e]/u, args.join(" "));
    for (const name of names) assert.match(stdout, new RegExp(`${name}.*end`), stdout);
  }
  assertNothingRan();
});
