import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

test("the old upload script is gone", () => {
  assert.equal(existsSync("script/upload.sh"), false);
});
