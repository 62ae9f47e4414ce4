// Repros under real test runners. Only a test that ran and failed reproduces a finding.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { needs } from "../support/prerequisites.mjs";
import { finds, REPRO } from "../support/workflow-sample.mjs";
import { findingsOf, workflowWorld } from "../support/workflows.mjs";

const { newBench } = workflowWorld();

// The tests' home folder has no rustup, so cargo is taken from the toolchain itself.
const toolchain = execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim();
const PYTEST = "/usr/bin/python3 -m pytest";
const hasPytest = () => spawnSync(`${PYTEST} --version`, { shell: true }).status === 0;

const RUNNERS = {
  "node --test": {
    file: "tests/sum.test.cjs",
    command: "node --test tests/sum.test.cjs",
    wrap: (body) => `require("node:test")("sum", () => { ${body} });`,
    fails: 'require("node:assert").equal(1, 2);',
    killed: 'process.kill(process.pid, "SIGKILL");',
  },
  pytest: {
    // On Linux, scripts/test installs it.
    skip:
      process.platform === "darwin" &&
      needs(hasPytest(), "pytest", "Run `/usr/bin/python3 -m pip install pytest`.").skip,
    file: "tests/test_sum.py",
    command: `${PYTEST} tests/test_sum.py`,
    wrap: (body) => `import os\n\ndef test_sum():\n    ${body}\n`,
    fails: "assert 1 == 2",
    killed: "os.kill(os.getpid(), 9)",
  },
  "cargo test": {
    toml: `sandbox.readable = ["${toolchain}"]`,
    files: { "Cargo.toml": '[package]\nname = "sums"\nedition = "2021"\n', "src/lib.rs": "" },
    file: "tests/sum.rs",
    command: `PATH=${toolchain}/bin:$PATH cargo test --offline --test sum`,
    wrap: (body) => `#[test]\nfn sum() { ${body} }\n`,
    fails: "assert_eq!(1, 2);",
    killed: 'std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status().unwrap();',
  },
};

/** A run in which the critic gives each of `repros`, under its name. */
function tryAll(bench, repros) {
  const found = Object.entries(repros).map(([issue, repro]) => ({
    severity: "low",
    category: issue,
    issue,
    repro,
  }));
  return bench.hotfix({ critic: finds(...found) });
}

for (const [name, { skip, toml, files, file, command, wrap, fails, killed }] of Object.entries(RUNNERS)) {
  test(`with ${name}, a test that is missing, broken or killed reproduces nothing`, { skip }, async (t) => {
    const withBody = (body) => ({ file, command, test: wrap(body) });
    const run = await tryAll(await newBench(t, { toml, files }), {
      Fails: withBody(fails),
      Missing: { command },
      Broken: withBody("("),
      Killed: withBody(killed),
    });
    assert.deepEqual(
      findingsOf(run, "issue", "evidence"),
      [["Fails", "reproduced"], ...["Missing", "Broken", "Killed"].map((issue) => [issue, "located"])],
      findingsOf(run, "reproOutput").join("\n"),
    );
    for (const { reproOutput } of run.findings.slice(1)) assert.match(reproOutput, /shows nothing, because/);
  });
}

test("a command that is killed, or that fails without its test too, reproduces nothing", async (t) => {
  const bench = await newBench(t, { files: { "old/test_old.sh": "exit 1\n" } });
  const run = await tryAll(bench, {
    Fails: { ...REPRO, command: `sh tests/double.sh && ${REPRO.command}` },
    Another: { ...REPRO, command: `sh old/test_old.sh && ${REPRO.command}` },
    Killed: { ...REPRO, command: "kill -9 $$" },
    Missing: { command: REPRO.command },
  });
  assert.deepEqual(findingsOf(run, "issue", "evidence"), [
    ["Fails", "reproduced"],
    ...["Another", "Killed", "Missing"].map((issue) => [issue, "located"]),
  ]);
  assert.match(run.findings[1].reproOutput, /also fails without its test/);
});
