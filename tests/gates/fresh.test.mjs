// A check gives the result that it would in a fresh clone, whatever ran before it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvedTask, checkedTask, outputOf, quoted, refusedMerge, script } from "../support/gates.mjs";
import { sandboxWorld } from "../support/sandbox.mjs";
import { RUST } from "../support/toolchains.mjs";
import { createWorld } from "../support/world.mjs";

const { world, configured, sandboxed } = await sandboxWorld();

async function land(repo, files) {
  const { id } = await approvedTask(repo, files);
  await repo.muster("merge", id);
  return id;
}

/** The task's own checks fail, and so do its merge's. */
async function assertFails(repo, files) {
  const { id, card } = await approvedTask(repo, files);
  assert.equal(card.checks.state, "failed");
  await refusedMerge(repo, id, "checks_failed");
  return id;
}

test("a task that deletes a source file doesn't pass on an earlier task's build", async () => {
  const repo = await configured("checks.test = 'mkdir -p dist; cp src/* dist; cat dist/util'", {
    ".gitignore": "dist\n",
    "src/main": "",
    "src/util": "",
  });
  await land(repo, { "b.txt": "b\n" });
  await assertFails(repo, { "src/util": null });
});

test("a changed schema doesn't pass on code that the setup generated from the old one", async () => {
  const repo = await configured(
    "worktree.setup = 'sh generate'\nchecks.test = 'grep -q email node_modules/.client/index'",
    {
      ".gitignore": "node_modules\n",
      schema: "email\n",
      // As an install script does, it writes before the package manager's own record, and only once.
      generate: `test -d node_modules && exit
        mkdir -p node_modules/.client; cp schema node_modules/.client/index; touch node_modules/.package-lock.json`,
    },
  );
  await land(repo, { "b.txt": "b\n" });
  await assertFails(repo, { schema: "mail\n" });
});

test("each check sees a tracked file as the setup has generated it", async () => {
  const repo = await configured(
    "worktree.setup = 'cp schema client'\n[checks]\nfirst = 'echo email > client'\ntest = 'grep -q email client'",
    { schema: "email\n", client: "email\n" },
  );
  await assertFails(repo, { schema: "mail\n" });
});

test("nothing that a check leaves is there for the next task, and every file is new", async () => {
  const litter = [
    "mkdir -p cache/read-only/inner nested && chmod 500 cache/read-only && git init -q nested",
    "echo 'Signature: 8a477f597d28d172789f06886806bc55' > cache/CACHEDIR.TAG",
    "touch tsconfig.tsbuildinfo; touch -d 2001-01-01 a.txt; ln -s $MUSTER_CHECKOUT link",
  ];
  const look = "ls -A; find . -name a.txt -mtime +1";
  const repo = await configured(
    `checks.look = ${quoted(look)}\nchecks.litter = ${quoted(litter.join("; "))}`,
    {
      ".gitignore": "cache\nnested\nlink\n*.tsbuildinfo\n",
    },
  );
  for (const text of ["one\n", "two\n"]) {
    const { id, card } = await checkedTask(repo, { "b.txt": text });
    assert.equal(card.checks.state, "passed");
    assert.equal(await outputOf(repo, id, "look"), ".git\n.gitignore\na.txt\nb.txt\nmuster.toml\n");
  }
  assert.ok(repo.exists("a.txt"));
});

test("a changed .gitattributes reaches the files that the task left alone", async () => {
  const repo = await configured(`checks.test = ${quoted("! grep -q \"$(printf '\\r')\" a.txt")}`);
  await land(repo, { "b.txt": "b\n" });
  await assertFails(repo, { ".gitattributes": "a.txt text eol=crlf\n" });
});

test("a check that failed runs again after the ones that build for it", async () => {
  const repo = await configured(
    "[checks]\nbuild = 'touch built'\ntest = 'test -e built && test -e $MUSTER_CHECKOUT/service-is-up'",
  );
  const id = await assertFails(repo, { "b.txt": "b\n" });
  repo.write({ "service-is-up": "" });
  assert.ok((await repo.muster("merge", id)).mergedCommit);
});

test("a merge's checks don't pass on what a commit hook has built", async () => {
  const repo = await configured("checks.test = 'test -e built'", { ".gitignore": "built\n" });
  script(repo, ".git/hooks/pre-commit", "touch built");
  await assertFails(repo, { "b.txt": "b\n" });
});

test(
  "what a setup made elsewhere is torn down before the next, and Poetry's environment goes too",
  sandboxed,
  async () => {
    const [database, environment] = ["~/.cache/db$MUSTER_PORT_DB", "~/.cache/pypoetry/virtualenvs/project"];
    const setup = `mkdir ${database} ${environment}`;
    const repo = await configured(
      `checks.test = 'true'\n[worktree]\nports = ['db']\nsetup = ${quoted(setup)}\nteardown = 'rmdir ${database}'`,
    );
    for (const name of ["b.txt", "c.txt"]) {
      assert.equal((await checkedTask(repo, { [name]: "" })).card.checks.state, "passed");
    }
  },
);

for (const place of ["the worktree", "CARGO_TARGET_DIR"]) {
  test(
    `in ${place}, Cargo keeps its compiled dependencies and nothing of the project's`,
    sandboxed,
    async (t) => {
      const env = { ...RUST, ...(place === "CARGO_TARGET_DIR" && { [place]: `${world.path}/builds` }) };
      const own = createWorld(t, { env });
      const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
      const library = own.repository(
        { "Cargo.toml": manifest("library"), "src/lib.rs": "pub fn call() {}", "build.rs": "fn main() {}" },
        { name: "library" },
      );
      const check = `cargo build && ls ${env.CARGO_TARGET_DIR ?? "target"}/debug/tool`;
      const repo = await own.project({
        "muster.toml": `sandbox.readable = [${quoted(library.path)}]\nchecks.test = ${quoted(check)}`,
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": `${manifest("app")}[dependencies]\nlibrary.git = "file://${library.path}"\n`,
        "build.rs": `fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        let _ = std::fs::copy("schema", std::env::var("OUT_DIR").unwrap() + "/client.rs");
      }`,
        schema: "pub struct Email;",
        "src/lib.rs": 'include!(concat!(env!("OUT_DIR"), "/client.rs"));',
        "src/bin/tool.rs": "fn main() { library::call() }",
      });
      await repo.muster("project", "trust");
      const checked = async (files) => {
        const { id, card } = await checkedTask(repo, files);
        return `${card.checks.state}\n${await outputOf(repo, id, "test")}`;
      };
      assert.match(await checked({ "b.txt": "" }), /^passed.*Compiling library/s);
      const withoutTool = await checked({ "src/bin/tool.rs": null });
      assert.match(withoutTool, /^failed.*Finished.*No such file/s);
      assert.doesNotMatch(withoutTool, /Compiling library/);
      assert.match(await checked({ schema: null }), /^failed.*couldn't read.*client\.rs/s);
    },
  );
}
