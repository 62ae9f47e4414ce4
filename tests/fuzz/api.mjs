// Runs schemathesis against an engine of its own. `scripts/fuzz-api` starts this.

import { once } from "node:events";
import { test } from "node:test";
import { bareWorld } from "../support/bare-world.mjs";
import { completedTask } from "../support/tasks.mjs";

const [schemathesis, ...options] = process.argv.slice(2);

/** These end the run, never answer, or would have npm download an agent. */
const LEFT_OUT = "/(shutdown|events|install)$";

/** Random numbers would name no project or task, and so get no further than a 404. */
const SETTINGS = `
[parameters]
"path.project" = 1
"path.task" = "1"

[[operations]]
include-name = "DELETE /api/projects/{project}"
parameters = { "path.project" = 2 }
`;

test("no request gets a 500, or an answer that the document doesn't allow", async (t) => {
  const world = bareWorld(t);
  world.env.MUSTER_EDITOR = "env true";
  const repo = await world.project();
  await world.project(undefined, { name: "spare" });
  await completedTask(repo, { "b.txt": "b\n" });
  world.write({ "schemathesis.toml": SETTINGS });
  const { url, token } = await world.connection();

  const checks = "not_a_server_error,content_type_conformance,response_schema_conformance";
  const run = [
    ...["run", `${url}/api/openapi.json`, "--header", `Authorization: Bearer ${token}`],
    ...["--checks", checks, "--exclude-path-regex", LEFT_OUT, "--phases", "coverage,fuzzing"],
    ...["--continue-on-failure", "--seed", "1", ...options],
  ];
  const [code] = await once(world.spawn(schemathesis, run, { stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error("schemathesis found failures, listed above");
});
