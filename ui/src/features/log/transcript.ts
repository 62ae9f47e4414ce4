import type { LogLine } from "../../api/types";

/** A line with a key that stays the same as pages are added around it. */
export type KeyedLine = LogLine & { key: string };

/**
 * Tidies the log for reading: joins the pieces of a message, and keeps only the latest state of each tool call
 * and plan.
 */
export function transcript(lines: KeyedLine[]): KeyedLine[] {
  const read: KeyedLine[] = [];
  const positions = new Map<string, number>();

  for (const line of lines) {
    const { entry } = line;
    const last = read.at(-1);
    if ((entry.kind === "message" || entry.kind === "thought") && last?.entry.kind === entry.kind) {
      read[read.length - 1] = { ...last, entry: { kind: entry.kind, text: last.entry.text + entry.text } };
    } else if (entry.kind === "tool" || entry.kind === "plan") {
      const key = `${line.turn}:${entry.kind === "tool" ? `tool:${entry.call.id}` : "plan"}`;
      const position = positions.get(key) ?? read.length;
      positions.set(key, position);
      read[position] = { ...line, key };
    } else {
      read.push(line);
    }
  }
  return read;
}
