import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { withRetries } from "../src/retry.js";
import { UploadError } from "../src/upload.js";

const options = { retries: 3, wait: async () => {} };
const answering = (status) => mock.fn(() => Promise.reject(new UploadError("a.jpg", status)));

test("a busy server is tried again", async () => {
  const send = answering(503);
  await assert.rejects(withRetries(send, options));
  assert.equal(send.mock.callCount(), 4);
});

test("a refusal is final", async () => {
  const send = answering(403);
  await assert.rejects(withRetries(send, options));
  assert.equal(send.mock.callCount(), 1);
});
