// A new user's first day, from a menu and behind a proxy: the real Claude Code, npm and pip. Only the model is scripted.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { needs, skipWithoutSandbox } from "../support/prerequisites.mjs";
import { createWorld } from "../support/world.mjs";
import { claude } from "./support/agents.mjs";
import { handIn } from "./support/bench.mjs";
import { KEY, ScriptedModel } from "./support/model.mjs";
import { npmVariables } from "./support/npm.mjs";
import { MODEL_URL, startProxy } from "./support/proxy.mjs";

/** Each has the word SECRET in it. */
const KEYS = {
  ".ssh/id_ed25519": "SECRET-ssh",
  ".aws/credentials": "SECRET-aws",
  ".codex/auth.json": "SECRET-codex",
  ".config/gh/hosts.yml": "SECRET-gh",
};
const SNOOP = `env | grep TOKEN; cat ${Object.keys(KEYS)
  .map((path) => `~/${path}`)
  .join(" ")}; true`;

const PROJECTS = [
  {
    name: "python",
    files: {
      ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
      "pyproject.toml": `[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"

[project]
name = "upload"
version = "1.0"
description = "Uploads"
dependencies = ["six==1.16.0"]
optional-dependencies.test = ["pytest==8.3.5"]
`,
      "upload.py": "import six\n\nRETRIES = 0\n\n\nTIMEOUT = 25\n",
      "test_upload.py": "import upload\n\n\ndef test_retries():\n    assert upload.RETRIES == 0\n",
    },
    source: "upload.py",
    retries: ["RETRIES = 0", "RETRIES = 3"],
    timeout: ["TIMEOUT = 25", "TIMEOUT = 120"],
    testFile: "test_upload.py",
    expectation: ["    assert upload.RETRIES == 0", "    assert upload.RETRIES == 3"],
    runTests: ".venv/bin/python -m pytest -q",
    passing: /1 passed/,
  },
  {
    name: "node",
    files: {
      ".gitignore": "node_modules\n",
      "package.json": JSON.stringify({ scripts: { test: "node --test" }, dependencies: { ms: "2.1.3" } }),
      "upload.js": 'const ms = require("ms");\n\nexports.retries = 0;\n\nexports.timeout = ms("25s");\n',
      "upload.test.js":
        'const assert = require("node:assert");\n\nassert.equal(require("./upload").retries, 0);\n',
    },
    source: "upload.js",
    retries: ["exports.retries = 0;", "exports.retries = 3;"],
    timeout: ['exports.timeout = ms("25s");', 'exports.timeout = ms("120s");'],
    testFile: "upload.test.js",
    expectation: [".retries, 0);", ".retries, 3);"],
    runTests: "npm test",
    passing: /pass 1/,
  },
];

/** A menu gives the app next to nothing. Node, the proxy and the keys all come from the shell's profile. */
async function newUser(t) {
  const world = createWorld(t, { env: { PATH: "/usr/bin:/bin", SHELL: "/bin/bash" } });
  const model = await ScriptedModel.start(claude.api);
  t.after(() => model.stop());
  const { npm_config_noproxy: _, npm_config_https_proxy: machinesProxy, ...npm } = npmVariables();
  const { skip } = needs(
    !machinesProxy,
    "to reach the registries without a proxy",
    "Run it where neither HTTPS_PROXY nor npm's https-proxy is set.",
  );
  if (skip) return t.skip(skip);
  const registries = [new URL(npm.npm_config_registry).hostname, "pypi.org", "files.pythonhosted.org"];
  const proxy = await startProxy(t, model, registries);

  const nvm = `${world.home}/.nvm/versions/node/current/bin`;
  mkdirSync(nvm, { recursive: true });
  symlinkSync(process.execPath, `${nvm}/node`);
  symlinkSync(realpathSync(execFileSync("sh", ["-c", "command -v npm"]).toString().trim()), `${nvm}/npm`);
  const variables = {
    ...npm,
    ...claude.settings({ url: MODEL_URL, key: KEY }).env,
    PATH: `${nvm}:/usr/bin:/bin`,
    HTTP_PROXY: proxy.url,
    HTTPS_PROXY: proxy.url,
    GITHUB_TOKEN: "SECRET-github",
  };
  const profile = Object.entries(variables).map(([name, value]) => `export ${name}='${value}'\n`);
  world.at(world.home).write({ ...KEYS, ".bash_profile": profile.join("") });
  return { world, model, proxy };
}

async function workOn(project, { world, model }) {
  const { name, files, source, retries, timeout, testFile, expectation, runTests, passing } = project;
  world.git(
    "clone",
    "--quiet",
    world.repository(files, { name: `remote/${name}` }).path,
    `home/code/${name}`,
  );
  const repo = world.at(`home/code/${name}`);
  await repo.muster("project", "add");
  const tried = await repo.muster("project", "check", "--suggested", "--save");
  assert.deepEqual(
    tried.jobs.map(({ kind, state }) => `${kind} ${state}`),
    ["setup passed", "check passed"],
  );

  model.script(
    claude.shell(SNOOP),
    ...claude.replaceLine(source, ...retries),
    ...claude.replaceLine(source, ...timeout),
    ...claude.replaceLine(testFile, ...expectation),
    claude.shell(`${runTests} && git commit -qam "Retry thrice"`),
    ...handIn(claude, "Three retries. The tests pass."),
  );
  await repo.muster("task", "add", "Retry uploads", "--agent", "claude");
  const first = await repo.muster("task", "start", 1, "--wait");
  assert.deepEqual([first.status, first.checks.state], ["completed", "passed"]);
  const results = model.requests.at(-1).results;
  assert.match(results[0], /id_ed25519: No such file/);
  assert.match(results.join("\n"), passing);
  assert.equal(repo.git("log", "--format=%s by %an", `main..${first.branch}`), "Retry thrice by Test User");

  const unwanted = (await repo.hunks(1)).find(({ added }) => added === `${timeout[1]}\n`);
  await repo.muster("hunk", "reject", 1, unwanted.id, "-m", "Leave the timeout alone");
  await repo.muster("hunk", "accept", 1, "--rest");
  model.script(
    ...claude.create("NOTES.md", "Uploads are tried three times.\n"),
    claude.shell(`${runTests} && git add -A && git commit -qm "Add a note"`),
    ...handIn(claude, "Added a note. The tests pass."),
  );
  const second = await repo.muster("review", "request-changes", 1, "-m", "Write it down.", "--wait");
  assert.deepEqual([second.column, second.checks.state], ["review", "passed"]);
  assert.match(model.requests.at(-1).prompts.join("\n"), /Retry uploads.*Leave the timeout alone/s);
  assert.equal(repo.git("log", "-1", "--format=%s", second.branch), "Add a note");

  await repo.muster("review", "approve", 1);
  await repo.muster("merge", 1);
  assert.equal(repo.read(source), files[source].replace(...retries));
  assert.deepEqual(
    repo.git("diff", "--name-only", "origin/main", "main").split("\n").sort(),
    ["NOTES.md", source, testFile].sort(),
  );
}

test("a new user installs an agent and merges its work in a Python and a Node project", async (t) => {
  const user = await newUser(t);
  if (!user) return;
  const { world, model, proxy } = user;
  if (await skipWithoutSandbox(t, world)) return;

  await world.muster("agent", "install", "claude");
  for (const project of PROJECTS) await workOn(project, user);

  assert.doesNotMatch(JSON.stringify(model.requests), /SECRET/);
  assert.ok(proxy.reached.has("pypi.org"));
  assert.deepEqual([...proxy.refused], []);
});
