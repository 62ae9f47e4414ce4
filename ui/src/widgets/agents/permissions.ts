import type { Permissions } from "../../api/types";

export const DEFAULT_PERMISSIONS: Permissions = "edits";

export const PERMISSIONS: Record<Permissions, string> = {
  ask: "Ask before edits and commands",
  edits: "Allow edits and sandboxed commands",
  all: "Allow all inside the sandbox",
};
