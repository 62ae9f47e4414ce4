import assert from "node:assert/strict";
import { test } from "node:test";
import { summary } from "../src/report.js";

test("the summary adds up the sizes", () => {
  const files = [{ bytes: 200 }, { bytes: 300 }];
  assert.equal(summary(files), "Uploaded 2 files, 500 bytes");
});
