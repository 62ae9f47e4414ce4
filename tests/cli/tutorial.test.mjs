import assert from "node:assert/strict";
import { test } from "node:test";
import { followTutorial, TUTORIAL_ENV } from "../support/tutorial.mjs";
import { createWorld } from "../support/world.mjs";

test("the tutorial's commands print what it shows, and push the work without the rejected hunk", async (t) => {
  const world = createWorld(t, { env: TUTORIAL_ENV });

  await followTutorial(world);

  const remote = world.at("home/parcel.git");
  assert.equal(remote.git("log", "-1", "--format=%s", "main"), "Retry failed uploads");
  assert.match(remote.git("show", "main:src/retry.js"), /Math\.random/);
  assert.match(remote.git("show", "main:src/config.js"), /timeoutMs: 25_000/);
});
