// Makes a task of each commit that changes both source and tests, and compares Muster's verdict on each hunk of
// source with that of a plain script. The same task also holds one planted hunk, which should show as unpinned.
// Each commit's result is appended to a file in FOLDER, and a later run goes on from there.

import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { NETWORK, RUST } from "../support/toolchains.mjs";
import { World } from "../support/world.mjs";
import { changedPaths, sourceHunks, testFresh, withoutHunk } from "./replay-plain.mjs";
import { isPlanted, plant, reachedSites } from "./replay-plant.mjs";
import { PROJECTS } from "./replay-projects.mjs";

const POLL_MS = 40;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "30" },
    minutes: { type: "string", default: "Infinity" },
    "max-hunks": { type: "string", default: "Infinity" },
    install: { type: "boolean", default: false },
  },
});
const [name, source, folder] = positionals;
const project = PROJECTS[name];
if (!project || !folder) {
  const names = Object.keys(PROJECTS).join("|");
  const flags = "[--commits N] [--max-hunks N] [--minutes N] [--install]";
  console.error(`Usage: scripts/replay-evidence ${names} REPOSITORY FOLDER ${flags}`);
  process.exit(2);
}

const tools = resolve(folder, `${name}-tools`);
const resultsFile = resolve(folder, `${name}.jsonl`);
/** With `--install`, each setup installs the packages itself, from npm's cache, instead of linking them. */
function installingSetup() {
  // git ignores this folder, so it stays out of the task.
  const inside = "node_modules/.tools";
  const install = `npm install --prefix ${inside} --prefer-offline --ignore-scripts --no-audit ${project.packages.join(" ")}`;
  return `${install} && ln -s "$PWD"/${inside}/node_modules/* "$PWD"/${inside}/node_modules/.bin node_modules`;
}

const setup = options.install && project.packages ? installingSetup() : project.setup?.(tools);
const commands = { setup, test: project.test };

function installTools() {
  mkdirSync(tools, { recursive: true });
  if (!project.packages || existsSync(join(tools, "node_modules"))) return;
  writeFileSync(join(tools, "package.json"), "{}\n");
  execFileSync("npm", ["install", "--ignore-scripts", ...project.packages], { cwd: tools });
}

function musterToml() {
  const quote = JSON.stringify;
  return [
    'target = "replay"',
    commands.setup ? `worktree.setup = ${quote(commands.setup)}` : "",
    `checks.test = ${quote(commands.test)}`,
    `evidence.junit = ${quote(project.junit)}`,
    `sandbox.readable = [${quote(tools)}]\n`,
  ].join("\n");
}

function isCandidate(repo, commit) {
  if (!changedPaths(repo, `${commit}^`, commit).some((path) => project.tests.test(path))) return false;
  const { length } = sourceHunks(repo, `${commit}^`, commit, project.source);
  return length > 0 && length <= Number(options["max-hunks"]);
}

/** Gives the checks' last state as soon as they end. */
async function checksEnd(world, route, connection) {
  for (;;) {
    const { checks } = await world.api("GET", route, undefined, connection);
    if (!["queued", "running"].includes(checks?.state)) return checks?.state;
    await sleep(POLL_MS);
  }
}

/** A world ends a command after three minutes, which is less than the evidence's budget. */
async function evidenceEnd(repo, id) {
  for (;;) {
    const { status, stdout, stderr } = await repo.run("--json", "evidence", id, "--wait");
    if (status === 0) return JSON.parse(stdout);
    if (status !== null) throw new Error(`muster evidence exited with ${status}\n${stdout}${stderr}`);
  }
}

/** Experiments are numbered in one sequence for all tasks. */
let nextExperiment = 1;

/** The experiments since the last call, which show where Muster's time went. */
async function newExperiments(route, { url, token }) {
  const headers = { authorization: `Bearer ${token}` };
  const experiments = [];
  for (; ; nextExperiment += 1) {
    const response = await fetch(`${url}${route}/experiments/${nextExperiment}`, { headers });
    if (!response.ok) return experiments;
    const { title, command, ending, millis } = await response.json();
    experiments.push({ title, command, ending, millis });
  }
}

/** Muster's evidence for `tip`, timed from the moment that its checks pass. */
async function askMuster(world, repo, base, tip) {
  repo.git("reset", "--quiet", "--hard", base);
  const connection = await world.connection();
  const { id } = await repo.muster("task", "add", tip, "--from", tip);
  const route = `/api/projects/${repo.project.id}/tasks/${id}`;
  const checks = await checksEnd(world, route, connection);
  const started = performance.now();
  const evidence = checks === "passed" ? await evidenceEnd(repo, id) : null;
  const millis = Math.round(performance.now() - started);
  const experiments = await newExperiments(route, connection);
  await repo.muster("task", "close", id, "--force");
  return { checks, evidence, experiments, millis };
}

async function measure(world, repo, commit) {
  const sites = await reachedSites(repo, commit, project, commands);
  if (!sites) return { commit, leftOut: "its suite is red" };
  const base = `${commit}^`;
  const { tip, site } = plant(repo, commit, sites, project);
  const { checks, evidence, experiments, millis: musterMillis } = await askMuster(world, repo, base, tip);
  if (!evidence) return { commit, leftOut: `Muster's checks ended as ${checks}` };

  const hunks = [];
  for (const hunk of sourceHunks(repo, base, tip, project.source)) {
    const { path, after } = hunk;
    const { status, millis } = await testFresh(repo, tip, withoutHunk(repo, base, tip, hunk), commands);
    const found = evidence.hunks.find((it) => it.path === path && it.line === after.start);
    const { verdict, reason } = found ?? { verdict: "missing", reason: "Muster lists no hunk at this line." };
    hunks.push({ path, line: after.start, planted: isPlanted(hunk, site), verdict, reason, status, millis });
  }
  return { commit, hunks, musterMillis, load: loadavg()[0], evidence, experiments };
}

function agrees({ verdict, status }) {
  return status === 0 ? verdict === "unpinned" : verdict === "pinned" || verdict === "structural";
}

/** Muster makes no claim about a comment, so a skipped hunk counts only if the script's tests notice it. */
function isCompared({ verdict, status }) {
  return verdict !== "skipped" || status !== 0;
}

function printResult({ commit, leftOut, hunks, musterMillis }) {
  const short = commit.slice(0, 8);
  if (leftOut) {
    console.log(`${short} left out: ${leftOut}`);
    return;
  }
  console.log(`${short} ${hunks.length} hunks, Muster ${musterMillis} ms, script ${sum(hunks, "millis")} ms`);
  for (const { path, line, verdict, reason, status } of hunks.filter((it) => isCompared(it) && !agrees(it))) {
    console.log(`  ${path}:${line}: the script's status is ${status}, and Muster says ${verdict}. ${reason}`);
  }
}

function sum(items, key) {
  return items.reduce((total, item) => total + item[key], 0);
}

/** The times cover the planted hunks, since Muster tries them in the same task. The verdicts' counts don't. */
function summarise(results) {
  const measured = results.filter(({ leftOut }) => !leftOut);
  const all = measured.flatMap(({ hunks }) => hunks);
  const own = all.filter(({ planted }) => !planted);
  const planted = all.filter(({ planted }) => planted);
  const compared = own.filter(isCompared);
  const verdicts = {};
  for (const { verdict } of own) verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
  return {
    commits: measured.length,
    leftOut: results.length - measured.length,
    hunks: own.length,
    verdicts,
    wronglyPinned: all.filter(({ verdict, status }) => verdict === "pinned" && status === 0).length,
    agreed: `${compared.filter(agrees).length} of ${compared.length}`,
    plantedUnpinned: `${planted.filter(({ verdict }) => verdict === "unpinned").length} of ${planted.length}`,
    scriptTimeouts: all.filter(({ status }) => status === "timeout").length,
    musterRuns: measured.flatMap(({ experiments }) => experiments).length,
    scriptRuns: all.length,
    musterSeconds: sum(measured, "musterMillis") / 1000,
    scriptSeconds: sum(all, "millis") / 1000,
    timeRatio: Number((sum(measured, "musterMillis") / sum(all, "millis")).toFixed(2)),
  };
}

installTools();
const saved = existsSync(resultsFile) ? readFileSync(resultsFile, "utf8") : "";
const results = saved
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line));
const world = new World({ evidence: true, env: { ...RUST, ...NETWORK } });
try {
  world.git("clone", "--quiet", resolve(source), "repo");
  const repo = world.at("repo");
  const commits = repo.git("log", "--no-merges", "--min-parents=1", "--format=%H").split("\n");
  repo.git("switch", "--quiet", "--create", "replay");
  // It stays uncommitted, so that it holds for every commit.
  repo.write({ "muster.toml": musterToml() });
  repo.project = await repo.muster("project", "add", "--trust");
  for (const commit of commits) {
    if (summarise(results).commits >= Number(options.commits)) break;
    if (process.uptime() > Number(options.minutes) * 60) break;
    if (results.some((it) => it.commit === commit) || !isCandidate(repo, commit)) continue;
    const result = await measure(world, repo, commit);
    appendFileSync(resultsFile, `${JSON.stringify(result)}\n`);
    results.push(result);
    printResult(result);
  }
} finally {
  await world.dispose();
}
const summary = summarise(results);
console.log(summary);
process.exitCode = Number(summary.wronglyPinned > 0);
