// Evidence from the real test runners, with the settings that Muster suggests for them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { checkedTask, gatedWorld, quoted } from "../support/gates.mjs";
import { RUST } from "../support/toolchains.mjs";
import { projectRoot } from "../support/world.mjs";

const { world, configured } = gatedWorld({ evidence: true, env: { ...RUST, MUSTER_DEMO_FAST: "1" } });

async function gather(repo, files) {
  const { id } = await checkedTask(repo, files);
  return repo.muster("evidence", id, "--wait");
}

const ofSource = ({ hunks }) => hunks.filter(({ verdict }) => verdict !== "skipped");
const verdicts = (evidence) =>
  ofSource(evidence).map(({ path, verdict, tests }) => [path, verdict, ...tests]);
const functions = ({ hunks }) =>
  hunks.flatMap((hunk) => hunk.functions.map(({ name, verdict }) => [name, verdict]));
const onBase = ({ tests }) => tests.map(({ name, failsOnBase, weakened }) => [name, failsOnBase, weakened]);

test("pytest: verdicts, emptied functions, lines that never ran, and hollow and weakened tests", async () => {
  const limits = (most) => `def most():\n    return ${most}\n`;
  const checks = (most) => `from limits import most\n\ndef test_most():\n    assert most() == ${most}\n`;
  const repo = await configured(
    'checks.test = "/usr/bin/python3 -m pytest -q --continue-on-collection-errors"',
    {
      "requirements-dev.txt": "pytest-cov\n",
      "pyproject.toml": "",
      "limits.py": limits(1),
      "test_limits.py": checks(1),
    },
  );
  await repo.muster("config", "suggest", "--write");
  // The edit to limits.py keeps its size, so only the time of day would tell old bytecode from it.
  const evidence = await gather(repo, {
    "limits.py": limits(2),
    "sums.py": "def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    return a - b\n",
    "test_limits.py": `${checks(2)}\ndef test_hollow():\n    assert most() > 0\n`,
    "test_sums.py": "from sums import add\n\ndef test_add():\n    assert add(1, 2) == 3\n",
  });

  assert.deepEqual(verdicts(evidence), [
    ["limits.py", "pinned", "test_limits::test_most"],
    ["sums.py", "structural"],
  ]);
  assert.deepEqual(functions(evidence), [
    ["add", "pinned"],
    ["subtract", "unpinned"],
  ]);
  assert.deepEqual(evidence.neverRan, [{ path: "sums.py", lines: [{ first: 5, last: 5 }] }]);
  assert.deepEqual(onBase(evidence), [
    ["test_hollow", false, false],
    ["test_add", true, false],
    ["test_most", true, true],
  ]);
});

test("Vitest: a file that doesn't load pins nothing, and a failed check lists its tests", async () => {
  const modules = join(projectRoot, "ui/node_modules");
  const toml = `checks.test = ${quoted(`node ${modules}/.bin/vitest run --globals`)}\nsandbox.readable = [${quoted(modules)}]`;
  const repo = await configured(toml, { "package.json": '{ "type": "module" }' });
  await repo.muster("config", "suggest", "--write");
  const spec =
    'import { twice } from "./twice";\ndescribe("twice", () => it("doubles", () => expect(twice(3)).toBe(6)));\n';
  const twice = (factor) => ({
    "twice.ts": `export const twice = (n: number) => n * ${factor};\n`,
    "twice.test.ts": spec,
  });

  const broken = await checkedTask(repo, twice(3));
  const [failed] = (await repo.muster("job", "list", broken.id)).jobs[0].failedTests;
  assert.equal(failed.name, "twice.test.ts::twice > doubles");
  assert.match(failed.message, /expected 9 to be 6/);

  const evidence = await gather(repo, twice(2));
  assert.deepEqual(verdicts(evidence), [["twice.ts", "structural"]]);
  assert.deepEqual(functions(evidence), [["twice", "pinned"]]);
});

test("cargo test: with no report, the exit code tells a failed test from a failed build", async () => {
  const repo = await configured('checks.test = "cargo test --lib --offline"', {
    "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n',
    "src/lib.rs": "// Numbers\npub fn most() -> u8 {\n    1\n}\n",
  });
  const tests = "#[test]\nfn most_is_two() {\n    assert_eq!(most(), 2);\n}\n";
  const source = `const TWO: u8 = 2;\n// Numbers\npub fn most() -> u8 {\n    TWO\n}\n${tests}`;
  const evidence = await gather(repo, { "src/lib.rs": source });
  assert.deepEqual(verdicts(evidence), [
    ["src/lib.rs", "structural"],
    ["src/lib.rs", "pinned"],
  ]);
  assert.deepEqual(onBase(evidence), [["most_is_two", true, false]]);
});

test("node --test: the demo has an unpinned hunk and a hollow test", async () => {
  const demo = world.at((await world.muster("demo")).path);
  await demo.muster("task", "start", 2, "--permissions", "all", "--wait");
  const evidence = await demo.muster("evidence", 2, "--wait");
  assert.deepEqual(verdicts(evidence), [["scripts/upload.sh", "unpinned"]]);
  assert.deepEqual(onBase(evidence), [["the old upload script is gone", false, false]]);
  assert.equal((await demo.muster("task", "show", 2)).evidence.counts.hollow, true);
});
