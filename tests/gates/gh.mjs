// Stands in for `gh pr create`, `edit` and `view`. It keeps its pull requests in the checkout's `.git`.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

const FILE = ".git/pulls.json";
const text = { type: "string" };
const options = { head: text, base: text, title: text, "body-file": text, json: text };
const {
  values,
  positionals: [, verb, url],
} = parseArgs({ options, allowPositionals: true });
const pulls = existsSync(FILE) ? JSON.parse(readFileSync(FILE)) : [];
const pull = pulls.find((other) => other.url === url);

if (existsSync(".git/signed-out")) {
  console.error("To get started with GitHub CLI, please run:  gh auth login");
  process.exit(4);
} else if (verb === "create") {
  const made = { ...values, url: `https://github.example/o/r/pull/${pulls.length + 1}` };
  pulls.push({ ...made, body: readFileSync(0, "utf8"), state: "OPEN", mergeCommit: null });
  console.log(made.url);
} else if (verb === "edit") {
  pull.body = readFileSync(0, "utf8");
} else {
  console.log(JSON.stringify(Object.fromEntries(values.json.split(",").map((key) => [key, pull[key]]))));
}
writeFileSync(FILE, JSON.stringify(pulls));
