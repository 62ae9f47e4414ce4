import { setTimeout as pause } from "node:timers/promises";

/** Asks `check` until it gives something truthy, and returns that. `what` names it in a time-out. */
export async function until(what, check, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await unlessFileIsMissing(check);
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await pause(50);
  }
}

/** git removes a file before it writes the new one, so a missing file means "not yet". */
async function unlessFileIsMissing(check) {
  try {
    return await check();
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
}
