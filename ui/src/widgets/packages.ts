import type { VersionChange } from "../api/types";

export function verbOf({ from, to }: VersionChange) {
  if (from === null) return "Adds";
  if (to === null) return "Removes";
  return from === to ? "Changes" : "Moves";
}

export function versionsOf({ from, to }: VersionChange): string {
  return from !== null && to !== null && from !== to ? `${from} → ${to}` : (to ?? from ?? "");
}

export const installAdvice = (commands: string[]) =>
  `The dependencies changed. Run ${commands.join(" && ")} in your checkout`;
