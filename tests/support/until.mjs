import { setTimeout as pause } from "node:timers/promises";

/** Asks `check` until it gives something truthy, and returns that. `what` names it in a time-out. */
export async function until(what, check, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await pause(50);
  }
}
