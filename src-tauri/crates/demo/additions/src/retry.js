import { setTimeout as sleep } from "node:timers/promises";

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 8_000;

/** Calls `send` until it succeeds, fails for good, or has used up its retries. */
export async function withRetries(send, { retries, wait = sleep }) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (attempt >= retries || !error.temporary) {
        throw error;
      }
      await wait(backoff(attempt));
    }
  }
}

function backoff(attempt) {
  const delay = Math.min(FIRST_DELAY_MS * 2 ** attempt, MAX_DELAY_MS);
  return delay;
}
