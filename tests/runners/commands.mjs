// The project's own commands on a runner, and the doctor's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { atRest, isClosedPort, jobsOf, outputOf, quoted } from "../support/gates.mjs";
import { FAR_MARK } from "../support/runners/machine.mjs";
import { assertHas } from "../support/tasks.mjs";
import { until } from "../support/until.mjs";

const SERVER = `const { readFileSync } = require("node:fs");
require("node:http")
  .createServer((request, response) => {
    if (request.method === "POST") request.pipe(response);
    else response.end(readFileSync("page.txt"));
  })
  .listen(process.env.MUSTER_PORT_WEB, "127.0.0.1", () => console.log("up"));
`;

const SUITE = `test -e ${FAR_MARK} || exit 9
. ./lib.sh
[ "$a" = 2 ] || failure='<failure message="a is not two"/>'
echo "<testsuite><testcase name='a is two'>$failure</testcase></testsuite>" > junit.xml
[ -z "$failure" ]
`;

export function testCommands({ world, bed, stage }) {
  test("a preview runs on the runner, and its port is forwarded until it stops", async (t) => {
    const toml = `worktree.ports = ['web']\nrun.web = 'test -e ${FAR_MARK} && node server.cjs'`;
    const s = await stage(t, { toml, files: { "server.cjs": SERVER } });
    const { repo } = s;
    const turn = await s.begin();
    const { id } = await turn.finish(repo, { "page.txt": "from the task" });

    const { url } = await repo.muster("run", "start", id, "web");
    await until("the server", async () => (await outputOf(repo, id, "web")) === "up\n");
    const get = async (options) =>
      (await fetch(url, { signal: AbortSignal.timeout(30_000), ...options })).text();
    assert.deepEqual(await Promise.all([get(), get(), get()]), Array(3).fill("from the task"));
    const body = "0123456789".repeat(100_000);
    assert.ok((await get({ method: "POST", body })) === body, "a large body came back changed");

    assert.equal((await repo.muster("run", "stop", id, "web")).state, "stopped");
    await assert.rejects(fetch(url), isClosedPort);
  });

  test("checks and evidence run on the runner, and their reports come back", async (t) => {
    const toml = `checks.test = ${quoted("sh suite.sh")}\nevidence.junit = "junit.xml"`;
    const source = (a, b) => `a=${a}\ntrue\nb=${b}\n`;
    const s = await stage(t, {
      toml,
      files: { "suite.sh": SUITE, "lib.sh": source(1, 1), ".gitignore": "junit.xml\n" },
    });
    const { repo } = s;
    const first = await s.begin();
    const { id } = await first.finish(repo, { "lib.sh": source(3, 2) });
    const failed = await until("the check to fail", async () =>
      (await jobsOf(repo, id)).find(({ state }) => state === "failed"),
    );
    assertHas(failed, {
      detail: "exit code 1",
      failedTests: [{ name: "a is two", message: "a is not two" }],
    });

    await repo.muster("task", "follow-up", id, "Make it two");
    await (await s.nextTurn(id)).finish(repo, { "lib.sh": source(2, 2) });
    assert.equal((await atRest(world, repo, id)).checks.state, "passed");
    const { hunks } = await repo.muster("evidence", id, "--wait");
    assert.deepEqual(
      hunks.map(({ verdict }) => verdict),
      ["pinned", "unpinned"],
    );
  });

  test("the doctor finds a runner ready, and names the agents that it has", async (t) => {
    const s = await stage(t);
    await world.muster("agent", "add", "absent", "--", "no-such-agent");
    const health = await s.health();
    assertHas(health, { problem: null, lacks: [] });
    assert.ok(
      health.agents.includes(s.puppet.name) && !health.agents.includes("absent"),
      String(health.agents),
    );
    await world.muster("runner", "check", s.runner);
    assert.match((await world.run("runner", "list")).stdout, new RegExp(s.runner));

    assert.match((await s.unusable({ agent: "absent" })).message, /no-such-agent/);
  });

  test("without git the turn fails, and the doctor says what is lacking", async (t) => {
    const s = await stage(t, { place: bed.withoutGit });
    assert.match((await s.unusable()).message, /\bgit\b/);
    assert.match((await s.health()).problem.message, /\bgit\b/);
    assert.equal((await world.run("runner", "check", s.runner)).status, 1);
  });
}
