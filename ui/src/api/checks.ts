import type { Check } from "./types";

/** A check's parts, whichever form muster.toml has it in. */
export const partsOf = (check: Check) =>
  typeof check === "string"
    ? { command: check, paths: [], dir: null }
    : { command: check.command, paths: check.paths ?? [], dir: check.dir ?? null };
