// A runner that is reached through the person's own `ssh`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needsSshd, startSshBed } from "../support/runners/ssh.mjs";
import { until } from "../support/until.mjs";
import { survive } from "./faults.mjs";
import { testRunner } from "./suite.mjs";

const options = needsSshd();
if (options.skip) test("an SSH runner", options, () => {});
else await testRunner(startSshBed, testHosts);

function testHosts({ bed, stage }) {
  test("the conversation is resumed after a loss, and closing the task removes its folder", async (t) => {
    const s = await stage(t);
    const { followed } = await survive(s, bed.drop);
    assert.equal(followed.run.resumed, true);
    assert.match(followed.prompt, /connection was lost/);

    assert.ok(followed.cwd.startsWith(`${bed.home.path}/.cache/muster/`), followed.cwd);
    await s.repo.muster("task", "close", followed.id);
    await until("the folder to go", () => !bed.home.exists(followed.cwd));
  });

  test("a task waits for a host that can't be reached, and starts when it is back", async (t) => {
    const s = await stage(t);
    await bed.cut();
    const id = await s.start();
    assert.match((await s.lost(id)).message, /timed out|no route|unreachable|answer/i);
    await bed.mend();
    await s.nextTurn(id);
  });

  test("a host whose key isn't known is refused", async (t) => {
    const s = await stage(t, { place: bed.withUnknownKey });
    assert.match((await s.unusable()).message, /host key/i);
    assert.match((await s.health()).problem.message, /host key/i);
    assert.deepEqual(
      s.puppet.runs.filter(({ turn }) => turn),
      [],
    );
  });
}
