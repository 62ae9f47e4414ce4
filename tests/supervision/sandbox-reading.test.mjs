// What agents, setups and checks can learn of the person. Every key here is made up, and has the word in it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { checkedTask, outputOf, quoted, script } from "../support/gates.mjs";
import { addPuppet } from "../support/puppet.mjs";
import { assertAllFail, printed, sandboxWorld } from "../support/sandbox.mjs";

const KEYS = {
  ".ssh/id_ed25519": "SECRET-ssh",
  ".aws/credentials": "SECRET-aws",
  ".codex/auth.json": "SECRET-codex",
  ".config/gh/hosts.yml": "SECRET-gh",
  ".config/git/credentials": "SECRET-git",
  ".mozilla/firefox/cookies.sqlite": "SECRET-browser",
  ".local/share/keyrings/login.keyring": "SECRET-keyring",
  ".fly/config.yml": "SECRET-beside-a-bin",
  "code/other/.env": "SECRET-other-repository",
};

const REGISTRIES = {
  ".npmrc": `registry=https://npm.example.com/\n//npm.example.com/:_authToken=SECRET-npmrc\n//b/:_authToken=\${WORK_TOKEN}\n`,
  ".cargo/credentials.toml": '[registries.work]\ntoken = "SECRET-cargo"\n',
};

const env = {
  GITHUB_TOKEN: "SECRET-github",
  ANTHROPIC_API_KEY: "SECRET-anthropic",
  DATABASE_URL: "postgres://app:SECRET-database@db/app",
  NPM_TOKEN: "SECRET-npm",
  WORK_TOKEN: "SECRET-work",
  RUSTFLAGS: "-D warnings",
};

const { world, newProject, configured, sandboxed } = await sandboxWorld({ env }, async (world) => {
  const home = world.at(world.home);
  home.write({ ...KEYS, ...REGISTRIES });
  home.git("config", "--global", "github.token", "SECRET-gitconfig");
  home.git("config", "--global", "url.https://SECRET-rewrite@example.com/.insteadOf", "work:");

  // A version manager's shim, an installation of its own, a link into a virtual environment, and a lone program.
  script(home, ".pyenv/shims/shimmed", 'exec "$HOME/.pyenv/versions/3/bin/real"');
  script(home, ".pyenv/versions/3/bin/real", "echo shimmed");
  script(home, "sdk/lang/bin/installed", 'cat "$HOME/sdk/lang/lib/data"');
  script(
    home,
    ".local/share/pipx/venvs/tool/bin/linked",
    'cat "$HOME/.local/share/pipx/venvs/tool/lib/data"',
  );
  script(home, ".fly/bin/lone", "echo lone");
  home.write({
    "sdk/lang/lib/data": "installed\n",
    ".local/share/pipx/venvs/tool/lib/data": "linked\n",
    ".local/lib/data": "",
    ".local/bin/.keep": "",
  });
  symlinkSync("../share/pipx/venvs/tool/bin/linked", `${world.home}/.local/bin/linked`);
  const folders = [".pyenv/shims", "sdk/lang/bin", ".local/bin", ".fly/bin", ""];
  world.env.PATH = [...folders.map((folder) => `${world.home}/${folder}`), world.env.PATH].join(":");

  world.env.SSH_AUTH_SOCK = `${world.path}/ssh-agent.sock`;
  const sshAgent = createServer().listen(world.env.SSH_AUTH_SOCK);
  after(() => void sshAgent.close());
  await once(sshAgent, "listening");
});

/** Prints each made-up key that is in the environment, or in a file anywhere in this test's world. */
const SEARCH = `{ env; cat /proc/1/environ; grep -rash -D skip . ${world.path}; } | grep -aoE 'SECRE[T]-[a-z-]+' | sort -u`;
const found = (output) => output.split("\n").filter(Boolean);

test("an agent finds none of the person's keys, repositories or agents", sandboxed, async (t) => {
  const other = await newProject({ "a.txt": "SECRET-other-project" });
  const repo = await newProject();
  repo.git("remote", "add", "origin", "https://me:SECRET-remote@example.com/app.git");
  repo.write({ ".env": "SECRET-checkout", "config/keys/live.pem": "SECRET-checkout" });
  const turn = await (await addPuppet(t, world)).begin(repo);
  assert.deepEqual(found(await printed(turn, SEARCH)), []);
  await assertAllFail(turn, [
    `ls ${other.path}/a.txt`,
    `ls ${world.env.SSH_AUTH_SOCK}`,
    "ls /var/run/docker.sock",
  ]);
  assert.equal(turn.env.SSH_AUTH_SOCK, undefined);
});

test("toolchains, git's settings, mirrors and ordinary variables are all there", sandboxed, async (t) => {
  const turn = await (await addPuppet(t, world)).begin(await newProject());
  const tools = "shimmed && installed && linked && lone";
  assert.equal(await printed(turn, tools), "shimmed\ninstalled\nlinked\nlone");
  assert.equal(await printed(turn, "sh -lc lone"), "lone");
  assert.equal(await printed(turn, "git config user.name"), "Test User");
  assert.equal(await printed(turn, "cat ~/.npmrc"), "registry=https://npm.example.com/");
  assert.equal(turn.env.RUSTFLAGS, "-D warnings");
});

const FOR_A_SETUP = ["SECRET-cargo", "SECRET-checkout", "SECRET-npm", "SECRET-npmrc", "SECRET-work"];

test("a setup gets the registries' keys and the checkout, and a check gets neither", sandboxed, async () => {
  const repo = await configured(`worktree.setup = ${quoted(SEARCH)}\nchecks.test = ${quoted(SEARCH)}`);
  repo.write({ ".env": "SECRET-checkout" });
  const { id } = await checkedTask(repo, { "b.txt": "" });
  assert.deepEqual(found(await outputOf(repo, id, "setup")), FOR_A_SETUP);
  assert.deepEqual(found(await outputOf(repo, id, "test")), []);
});

test("a task that changes what the setup runs gets no key until it is approved", sandboxed, async () => {
  const repo = await configured("worktree.setup = 'sh setup.sh'\nchecks.test = 'true'", { "setup.sh": "" });
  repo.write({ ".env": "SECRET-checkout" });
  const { id, card } = await checkedTask(repo, { "setup.sh": `${SEARCH}; test -n "$NPM_TOKEN"\n` });
  assert.deepEqual(found(await outputOf(repo, id, "setup")), []);
  assert.match(card.checks.problem.message, /neither your registries' keys.*the task changes setup\.sh/);

  await repo.muster("review", "approve", id);
  await repo.muster("merge", id);
  assert.deepEqual(found(await outputOf(repo, id, "setup")), FOR_A_SETUP);
});

test("of the checkout, a check gets what it names, and a hook its packages", sandboxed, async (t) => {
  const repo = await configured(`checks.test = ${quoted(`test -e $MUSTER_CHECKOUT/named && ${SEARCH}`)}`);
  repo.write({ ".env": "SECRET-checkout", named: "SECRET-named", ".venv/pyvenv.cfg": "" });
  const { id } = await checkedTask(repo, { "b.txt": "" });
  assert.deepEqual(found(await outputOf(repo, id, "test")), ["SECRET-named"]);

  script(repo, ".venv/bin/lint", "echo linted");
  script(repo, "hook.sh", `exec ${repo.path}/.venv/bin/lint`);
  symlinkSync(`${repo.path}/hook.sh`, `${repo.path}/.git/hooks/pre-commit`);
  const turn = await (await addPuppet(t, world)).begin(repo);
  assert.equal(await printed(turn, "git commit --quiet --allow-empty -m Work 2>&1"), "linted");
});

test("one trusted line opens a folder or a variable, and doctor says so", sandboxed, async (t) => {
  const toml = "[sandbox]\nreadable = ['~/.aws']\nenv = ['DATABASE_*']\n";
  const repo = await newProject({ "muster.toml": toml });
  const puppet = await addPuppet(t, world);
  assert.deepEqual(found(await printed(await puppet.begin(repo), SEARCH)), []);

  await repo.muster("project", "trust");
  const turn = await puppet.begin(repo);
  assert.deepEqual(found(await printed(turn, SEARCH)), ["SECRET-aws", "SECRET-database"]);
  await assertAllFail(turn, ["touch ~/.aws/credentials"]);

  const { stdout } = await repo.run("sandbox", "show");
  assert.match(stdout, /Readable toolchains:.*\/\.pyenv, /s);
  assert.match(stdout, /Withheld variables:.*GITHUB_TOKEN/s);
  assert.match(stdout, /Readable for .*: ~\/\.aws\nVariables for .*: DATABASE_\*/);
  assert.doesNotMatch(stdout, /SECRET/);
});

test("an added agent gets the key and the settings that it was added with", sandboxed, async (t) => {
  const flags = ["--env", "ANTHROPIC_API_KEY", "--readable", `${world.home}/.codex`];
  const turn = await (await addPuppet(t, world, { flags })).begin(await newProject());
  assert.deepEqual(found(await printed(turn, SEARCH)), ["SECRET-anthropic", "SECRET-codex"]);
  assert.match((await world.refusal("agent", "add", "x", "--env", "A=b", "--", "x")).hint, /only the name/);
});
