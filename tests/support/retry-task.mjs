// What the demo's first task should merge as, once its longer timeout is rejected and it has been reworked.

import assert from "node:assert/strict";
import { join } from "node:path";
import { projectRoot } from "./world.mjs";

export function assertMergedWithoutTimeout(demo) {
  const source = demo.at(join(projectRoot, "src-tauri/crates/demo"));
  const setting = "    retries: Number(env.PARCEL_RETRIES ?? 3),\n";
  const jitter = "return delay / 2 + Math.random() * (delay / 2);";
  const expected = {
    "src/config.js": source.read("sample/src/config.js").replace("PARCEL_TOKEN,\n", `$&${setting}`),
    "src/retry.js": source.read("additions/src/retry.js").replace("return delay;", jitter),
    "test/retry.test.js": source.read("additions/test/retry.test.js"),
  };
  for (const [path, text] of Object.entries(expected)) {
    assert.deepEqual(demo.gitBytes("show", `main:${path}`), Buffer.from(text), path);
  }
  assert.equal(
    demo.git("diff", "--numstat", "main~", "main", "--", "README.md", "src/upload.js"),
    "1\t0\tREADME.md\n3\t1\tsrc/upload.js",
  );
  assert.equal(demo.git("rev-list", "--count", "main"), "2");
  assert.equal(demo.git("status", "--porcelain"), "");
}
