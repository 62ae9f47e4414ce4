import assert from "node:assert/strict";
import { test } from "node:test";
import { loadConfig } from "../src/config.js";

test("a number of retries that is no number falls back to three", () => {
  const { retries } = loadConfig({ PARCEL_URL: "http://localhost/", PARCEL_RETRIES: "many" });
  assert.equal(retries, 3);
});
