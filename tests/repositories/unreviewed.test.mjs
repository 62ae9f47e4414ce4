// Muster's own git runs outside the sandbox, so it must run nothing that a task or an unreviewed branch supplies.

import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { test } from "node:test";
import { executable, filesIn, lay, link, stored } from "./disk.mjs";
import {
  approved,
  begin,
  clone,
  finish,
  repository,
  TWO_EDITS,
  vacant,
  warnings,
  world,
} from "./support.mjs";

world.env.PATH = `tools:${world.env.PATH}`;

/** A command that passes its input on and leaves a trace, and the same as a script. */
function tripwire() {
  const trace = vacant();
  const command = `touch '${trace.path}'; cat`;
  return { command, script: executable(`#!/bin/sh\n${command}\n`), hasRun: () => trace.exists() };
}

function branchWith(project, files) {
  project.git("switch", "--quiet", "--create", "theirs");
  lay(project, files);
  project.commit("Unreviewed");
  project.git("switch", "--quiet", "main");
}

test("no post-checkout hook runs on a branch under review, nor on one that is a task's target", async () => {
  const { script, hasRun } = tripwire();
  const project = repository({ "hooks/post-checkout": executable("#!/bin/sh\ntouch ran\n") });
  branchWith(project, { "hooks/post-checkout": script });
  project.git("config", "core.hooksPath", "hooks");
  assert.ok((await begin(project)).worktree.exists("ran"), "the target's own hook runs");

  const { id } = await project.muster("task", "add", "Review it", "--from", "theirs");
  assert.match(
    JSON.stringify(await project.muster("task", "timeline", id)),
    /post-checkout hook was not run/,
  );
  const stacked = await project.muster("task", "add", "Build on it", "--target", "theirs");
  await project.muster("task", "start", stacked.id, "--manual");
  assert.ok(!hasRun());
});

test("a merge into another task's branch runs neither that task's hook nor its filter", async () => {
  const { script, hasRun } = tripwire();
  const config = { "core.hooksPath": "hooks", "filter.own.smudge": "./filter" };
  const base = { ".gitattributes": "*.txt filter=own\n", filter: executable("#!/bin/sh\ncat\n") };
  const project = repository(base, { config });
  const first = await begin(project, { "hooks/post-merge": script, filter: script });
  const { branch } = await project.muster("task", "show", first.id);
  const { id } = await project.muster("task", "add", "On top", "--target", branch);
  project.at((await project.muster("task", "start", id, "--manual")).worktree).write({ "b.txt": "b\n" });
  await project.muster("task", "complete", id);
  await project.muster("review", "approve", id);
  await project.muster("merge", id);
  assert.deepEqual([first.worktree.read("b.txt"), hasRun()], ["b\n", false]);
});

const FILTERS = ["./rot13", "sh rot13 %f", '"$(git rev-parse --show-toplevel)/rot13"', "make --silent"];

for (const command of FILTERS) {
  test(`the filter \`${command}\` is the checkout's, whatever a task or a branch makes of it`, async () => {
    const { script, hasRun } = tripwire();
    const rot13 = executable("#!/bin/sh\ntr A-Za-z N-ZA-Mn-za-m\n");
    const files = { ".gitattributes": "*.txt filter=a=b\n", Makefile: "all:\n\t./rot13\n", rot13 };
    const config = { "filter.a=b.clean": command, "filter.a=b.smudge": command };
    const project = repository(
      { ...TWO_EDITS.base, ...files, "muster.toml": "checks.a = 'grep two a.txt'" },
      { config },
    );
    await project.muster("project", "add", "--trust");

    await finish(await begin(project, { ...TWO_EDITS.work, rot13: script }), {
      hunks: [...TWO_EDITS.hunks, "reject rot13:2"],
      result: TWO_EDITS.result,
    });
    assert.equal(stored(project, "a.txt"), "bar\ngjb\nGUERR\n");

    const other = await begin(project, { rot13: script });
    const { tree } = await project.muster("diff", other.id);
    const commit = project.git("commit-tree", "-p", "main", "-m", "Theirs", tree);
    const { worktree } = await project.muster("task", "add", "Review it", "--from", commit);
    assert.equal(project.at(worktree).read("a.txt"), TWO_EDITS.result["a.txt"]);
    assert.ok(!hasRun());
  });
}

test("a filter that opens the file by name reads the task's, and one that only uses the name gets the same", async () => {
  const config = { "filter.opens.clean": "tr a-z A-Z < %f", "filter.names.clean": "echo %f; tail -n 1" };
  const base = { ".gitattributes": "*.up filter=opens\n*.id filter=names\n", "a.up": "old\n" };
  const project = repository(base, { config });
  const { id } = await approved(project, { "a.up": "edit\n", "b c.up": "new\n", "d.id": "text\n" });
  await project.muster("merge", id);
  const merged = ["a.up", "b c.up", "d.id"].map((path) => stored(project, path));
  assert.deepEqual(merged, ["EDIT\n", "NEW\n", "d.id\ntext\n"]);
});

test("a task supplies no file monitor, no merge driver, and no git by way of a relative PATH", async () => {
  const { script, hasRun } = tripwire();
  const driver = executable('#!/bin/sh\nsort -u -o "$1" "$1" "$2"\n');
  const project = repository({ ".gitattributes": "NEWS merge=own\n", NEWS: "b\n", driver });
  project.git("config", "merge.own.driver", "./driver %A %B");
  const work = { NEWS: "b\na\n", driver: script, monitor: script, "tools/git": script };
  const { id, worktree } = await begin(project, work);
  project.commit("Meanwhile", { NEWS: "b\nc\n" });
  project.git("config", "core.fsmonitor", "./monitor");
  await project.muster("task", "update", id);
  assert.deepEqual([worktree.read("NEWS"), hasRun()], ["a\nb\nc\n", false]);
});

test("a partial clone fetches for a worktree with the checkout's ssh command", async () => {
  const { script, hasRun } = tripwire();
  const ssh = executable('#!/bin/sh\nfor command; do :; done; eval "$command"\n');
  const origin = repository({ ssh }, { config: { "uploadpack.allowFilter": "true" } });
  origin.git("config", "uploadpack.allowAnySHA1InWant", "true");
  branchWith(origin, { ssh: script, "z.txt": "not fetched yet\n" });
  const project = clone(origin, "--filter=blob:none");
  project.git("remote", "set-url", "origin", `origin.localhost:${origin.path}`);
  project.git("config", "core.sshCommand", "./ssh");

  await project.muster("project", "add");
  const { worktree } = await project.muster("task", "add", "Review it", "--from", "origin/theirs");
  assert.deepEqual([project.at(worktree).read("z.txt"), hasRun()], ["not fetched yet\n", false]);
});

test("the settings of a repository within a worktree are never acted on", async () => {
  const { command, hasRun } = tripwire();
  const project = repository({ file: "" });
  project.git("submodule", "--quiet", "add", repository({ "a.txt": "a\n" }).path, "library");
  project.commit("Library");
  const task = await begin(project, { file: null, "file/a.txt": "a\n" });
  const { id, worktree } = task;
  const [library, made] = [worktree.at("library"), worktree.at("file")];
  made.git("init", "--quiet");
  made.commit("Made by the task");
  library.commit("Moved by the task", { "a.txt": "b\n" });
  worktree.git("config", "--file=.gitmodules", "submodule.file.path", "file");

  for (const nested of [library, made]) {
    nested.write({ ".git/info/attributes": "* filter=theirs\n" });
    for (const key of ["filter.theirs.clean", "filter.theirs.smudge", "core.fsmonitor"])
      nested.git("config", key, command);
    // git filters a file again only if it may have changed.
    utimesSync(`${nested.path}/a.txt`, 1, 1);
  }
  assert.deepEqual(await warnings(task), []);
  await project.muster("task", "complete", id);
  const moved = (await project.hunks(id)).find(({ path }) => path === "library");
  await project.muster("hunk", "reject", id, moved.id);
  await project.muster("review", "request-changes", id);
  assert.equal(library.read("a.txt"), "a\n");

  utimesSync(`${library.path}/a.txt`, 2, 2);
  library.write({ "new.txt": "" });
  assert.match((await warnings(task)).join(), /library/);
  await project.muster("task", "close", id, "--force");
  assert.ok(!hasRun());
});

test("links are copied as files, also within folders, so nothing written reaches the originals", async () => {
  const outside = vacant();
  const originals = { env: "KEY=1\n", "certs/run": executable("#!/bin/sh\n"), "certs/env": link("../env") };
  lay(outside, { ...originals, "certs/loop": link(".") });
  const before = filesIn(outside);
  const project = repository({ "muster.toml": 'worktree.copy = [".env", "local"]\n' });
  lay(project, {
    ".env": link(`${outside.path}/env`),
    "local/certs": link(`${outside.path}/certs`),
    "local/nowhere": link("missing"),
    "local/top": link(".."),
  });

  await project.muster("project", "add", "--trust");
  const { id, worktree } = await begin(project);
  assert.deepEqual(filesIn(worktree), {
    "muster.toml": project.read("muster.toml"),
    ".env": "KEY=1\n",
    "local/certs/env": "KEY=1\n",
    "local/certs/run": originals["certs/run"],
  });
  assert.deepEqual(await project.hunks(id), []);
  worktree.write({ ".env": "changed", "local/certs/env": "changed" });
  assert.deepEqual(filesIn(outside), before);
});

test("copying writes through no link that a task has put in its worktree", async () => {
  const outside = vacant();
  lay(outside, { kept: "" });
  const project = repository({ "muster.toml": 'worktree.copy = [".env", "local"]\n' });
  lay(project, { ".env": "KEY=1\n", "local/key": "key\n" });
  await project.muster("project", "add", "--trust");
  const { id } = await begin(project, { ".env": link(`${outside.path}/env`), local: link(outside.path) });
  await project.muster("task", "setup", id, "--wait");
  assert.deepEqual(filesIn(outside), { kept: "" });
});
