import type { Permissions } from "../api/types";

export const PERMISSIONS: Record<Permissions, string> = {
  ask: "Ask before edits and commands",
  edits: "Allow edits in the worktree",
  all: "Allow all inside the sandbox",
};
