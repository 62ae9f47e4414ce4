// What a worktree holds outlives it, unless it is proven that it can be made again.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, statSync } from "node:fs";
import { test } from "node:test";
import { latch, quoted } from "../support/gates.mjs";
import { needs } from "../support/prerequisites.mjs";
import { filesIn } from "./disk.mjs";
import { approved, begin, gitToConflict, keptCopies, repository, status, TWO_EDITS } from "./support.mjs";

const IGNORES = { ".gitignore": "target/\nnode_modules/\n.venv/\n__pycache__/\n*.local\n" };
const run = (folder, program, ...args) =>
  execFileSync(program, args, { cwd: folder.path, env: folder.env, stdio: "pipe" });
const trashSize = async (project) => (await project.muster("project", "disk")).trash;

async function deleteAndRestore({ project, id }) {
  await project.muster("task", "delete", id);
  project.git("gc", "--quiet", "--prune=now");
  return project.muster("task", "restore", id);
}

async function archiveOf({ project, id }) {
  const { stdout } = await project.run("task", "timeline", id, "--json");
  return project.at(stdout.match(/branches of the repository ([^"]+)/)[1]);
}

for (const ending of ["delete", "merge"]) {
  test(`an edit saved during the teardown of a ${ending} is kept`, async (t) => {
    const teardown = await latch(t);
    const config = `worktree.teardown = ${quoted(teardown.command)}`;
    const project = repository({ "muster.toml": config, [`${ending}.txt`]: "old\n" });
    await project.muster("project", "add", "--trust");
    const { id, worktree } = await approved(project, { "new.txt": "new\n" });

    const ended = project.muster(...(ending === "merge" ? ["merge"] : ["task", "delete"]), id);
    const { release } = await teardown.next();
    worktree.write({ [`${ending}.txt`]: "now\n" });
    release();
    await ended;
    assert.ok(keptCopies(`${ending}.txt`).includes("now\n"));
    if (ending === "delete") {
      await project.muster("task", "restore", id);
      assert.equal(worktree.read("delete.txt"), "now\n");
    }
  });
}

test("a restored task has its index, its staged versions and its modes", async () => {
  const base = { ...IGNORES, both: "1\n", edited: "1\n", gone: "1\n", uncached: "1\n", "keys/a": "1\n" };
  const task = await begin(repository(base), { both: "staged\n", intended: "i\n", "forced.local": "f\n" });
  const { worktree } = task;
  worktree.git("add", "--force", "both", "forced.local");
  worktree.git("add", "--intent-to-add", "intended");
  worktree.git("rm", "--quiet", "--cached", "uncached");
  worktree.write({ both: "saved\n", edited: "2\n", gone: null, untracked: "u\n" });
  const modes = { untracked: 0o600, "keys/a": 0o400, keys: 0o700 };
  for (const [path, mode] of Object.entries(modes)) chmodSync(`${worktree.path}/${path}`, mode);
  const state = () => [status(worktree), worktree.git("show", ":both"), filesIn(worktree)];
  const before = state();

  assert.equal((await deleteAndRestore(task)).missing, undefined);
  assert.deepEqual(state(), before);
  for (const [path, mode] of Object.entries(modes))
    assert.equal(statSync(`${worktree.path}/${path}`).mode & 0o777, mode, path);
  assert.equal(await trashSize(task.project), 0);
});

test("a restored task has the sides of its conflict", async () => {
  const task = await begin(repository({ a: "base\n" }));
  task.worktree.commit("Mine", { a: "mine\n" });
  task.project.commit("Theirs", { a: "theirs\n" });
  gitToConflict(task.worktree, "merge", "main");
  const before = task.worktree.git("ls-files", "--stage");
  await deleteAndRestore(task);
  assert.equal(task.worktree.git("ls-files", "--stage"), before);
});

test("a staged version and a commit on no branch outlive a close", async () => {
  const task = await begin(repository({ a: "a\n" }));
  const { project, id, worktree } = task;
  worktree.git("switch", "--quiet", "--detach");
  const commit = worktree.commit("An idea", { idea: "idea\n" });
  worktree.git("switch", "--quiet", "-");
  worktree.write({ a: "staged\n" });
  worktree.git("add", "a");
  worktree.write({ a: "saved\n" });
  await project.muster("task", "close", id);
  project.git("gc", "--quiet", "--prune=now");

  const archive = await archiveOf(task);
  assert.equal(archive.git("show", "staged:a", `unattached/${commit}:idea`), "staged\nidea");
  project.git("fetch", "--quiet", archive.path, "staged");
});

test("a staged version outlives a verdict", async () => {
  const task = await begin(repository(TWO_EDITS.base), { "a.txt": "staged\n" });
  const { project, id, worktree } = task;
  worktree.git("add", "a.txt");
  worktree.write(TWO_EDITS.work);
  await project.muster("task", "complete", id);
  await project.muster("hunk", "reject", id, (await project.hunks(id))[0].id);
  await project.muster("review", "approve", id);
  assert.equal((await archiveOf(task)).git("show", "staged:a.txt"), "staged");
});

test("what a filter leaves out of a file comes back, and a file that it can make again is not kept", async () => {
  const config = { "filter.strip.clean": "sed /^output/d", "filter.strip.smudge": "cat" };
  const base = { ".gitattributes": "*.nb filter=strip\n*.bat eol=crlf\n" };
  const task = await begin(repository(base, { config }), { "a.nb": "code\noutput\n", "made.bat": "a\r\n" });
  await task.project.muster("task", "delete", task.id);
  assert.deepEqual((await task.project.muster("project", "disk")).restorable[0].files, ["a.nb"]);
  await task.project.muster("task", "restore", task.id);
  assert.equal(task.worktree.read("a.nb"), "code\noutput\n");
});

test("no folder is dropped for its name", async () => {
  const task = await begin(repository(IGNORES), {
    "data/target/labels.csv": "a,b\n",
    "node_modules/mine/index.js": "by hand\n",
    ".venv/notes": "by hand\n",
    "__pycache__/notes": "by hand\n",
  });
  const files = filesIn(task.worktree);
  await deleteAndRestore(task);
  assert.deepEqual(filesIn(task.worktree), files);
});

test("Cargo's output is dropped, and a file beside it is kept", async () => {
  const manifest = '[package]\nname = "a"\nedition = "2021"\n';
  const task = await begin(repository({ ...IGNORES, "Cargo.toml": manifest, "src/lib.rs": "" }));
  const env = { ...process.env, CARGO_TARGET_DIR: "target" };
  execFileSync("cargo", ["check", "--offline", "--quiet"], { cwd: task.worktree.path, env });
  task.worktree.write({ "target/results.csv": "1\n" });
  await deleteAndRestore(task);
  assert.deepEqual(filesIn(task.worktree.at("target")), { "results.csv": "1\n" });
});

test("what npm installed is dropped, unless a file of it was edited", async () => {
  const base = { ...IGNORES, "pad/package.json": '{"name":"pad","version":"1.0.0"}', "pad/index.js": "" };
  const task = await begin(repository({ ...base, "package.json": '{"dependencies":{"pad":"file:pad"}}' }));
  const install = () => run(task.worktree, "npm", "install", "--offline", "--install-links", "--no-audit");
  install();
  await deleteAndRestore(task);
  assert.equal(task.worktree.exists("node_modules"), false);

  install();
  task.worktree.write({ "node_modules/pad/index.js": "patched\n" });
  await deleteAndRestore(task);
  assert.equal(task.worktree.read("node_modules/pad/index.js"), "patched\n");
});

const hasVenv = spawnSync("python3", ["-c", "import ensurepip, venv"]).status === 0;
const needsVenv = needs(hasVenv, "Python's venv module", "Install the python3-venv package.");

test("a virtual environment is dropped, unless it holds a repository", needsVenv, async () => {
  const task = await approved(repository(IGNORES), { "a.py": "" });
  const { project, id, worktree } = task;
  run(worktree, "python3", "-m", "venv", ".venv");
  await deleteAndRestore(task);
  assert.equal(worktree.exists(".venv"), false);

  run(worktree, "python3", "-m", "venv", "--without-pip", ".venv");
  worktree.git("init", "--quiet", ".venv/src/lib");
  worktree.at(".venv/src/lib").commit("Unpushed", { "unpushed.py": "x = 1\n" });
  await project.muster("merge", id);
  assert.deepEqual(keptCopies("unpushed.py"), ["x = 1\n"]);
});

test("emptying the trash names the tasks that can be restored, and Restore names what is missing", async () => {
  const project = repository(IGNORES);
  const [deleted, closed, plain] = [await begin(project), await begin(project), await begin(project)];
  for (const { worktree } of [deleted, closed]) worktree.write({ "notes.local": "notes\n" });
  for (const { worktree } of [deleted, plain]) worktree.write({ "work.txt": "work\n" });
  await project.muster("task", "close", closed.id);
  for (const { id } of [deleted, plain]) await project.muster("task", "delete", id);

  const { restorable } = await project.muster("project", "disk");
  assert.deepEqual(
    restorable,
    [deleted, closed].map(({ id }) => ({ id, title: "A task", files: ["notes.local"] })),
  );
  assert.match(
    (await project.run("project", "disk", "--reclaim", "trash")).stdout,
    /#1 A task\s+notes.local/,
  );
  assert.match((await project.run("task", "restore", deleted.id)).stdout, /missing:\s+notes.local/);
  assert.match((await project.run("task", "reopen", closed.id)).stdout, /missing:\s+notes.local/);
  assert.equal(deleted.worktree.read("work.txt"), "work\n");
  assert.equal((await project.muster("task", "restore", plain.id)).missing, undefined);
});
