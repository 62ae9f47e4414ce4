// What agents are told of the evidence and of failed tests.

import assert from "node:assert/strict";
import { test } from "node:test";
import { teamWorld } from "../support/team.mjs";

const { newTeam } = teamWorld({ evidence: true });

const SUITE = `. ./lib.sh
echo "Eighty lines of noise"
[ "$a" = 1 ] || failure='<failure message="a is not 1"/>'
echo "<testsuite><testcase name='a stays one'>$failure</testcase></testsuite>" > junit.xml
[ -z "$failure" ]
`;
const PROJECT = {
  toml: 'checks.test = "sh test.sh"\nevidence.junit = "junit.xml"',
  files: { "lib.sh": "a=1\n", "test.sh": SUITE },
};

test("an owner hears which tests failed, in place of the output", async (t) => {
  const team = await newTeam(t, { ann: {} }, PROJECT);
  await team.assign("ann");
  await team.work("ann", { "lib.sh": "a=2\n" });
  const { prompt } = await team.turn("ann", "owner");
  assert.match(prompt, /a stays one\na is not 1/);
  assert.doesNotMatch(prompt, /noise/);
});

test("a reviewer waits for the evidence and is given it, and one action asks the owner for tests", async (t) => {
  const team = await newTeam(t, { ann: {}, critic: { role: "reviewer" } }, PROJECT);
  const { id } = await team.completed("ann", { "lib.sh": "a=1\nb=2\n" });
  await team.repo.muster("review", "request", id);
  const critic = await team.turn("critic", "reviewer");
  assert.match(critic.prompt, /0 of 1 hunk pinned[^#]*lib\.sh:2: the tests pass without this hunk/);
  const [{ verdict, experiment }] = (await critic.call("task_evidence", { taskId: id })).hunks;
  assert.equal(verdict, "unpinned");
  assert.match((await critic.call("task_evidence", { taskId: id, experiment })).output, /noise/);

  await team.repo.muster("evidence", id, "--ask");
  const ann = await team.turn("ann", "owner");
  assert.match(ann.prompt, /lib\.sh:2: the tests pass without this hunk/);
  assert.equal((await team.repo.refusal("evidence", id, "--ask")).code, "agent_busy");
});
