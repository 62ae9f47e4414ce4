import type { JobOutput } from "../../api/types";

/** As much as the engine keeps. */
const MOST_KEPT = 1 << 20;

/** Adds what a job has printed since. `start` stays 0 only while nothing is missing from the beginning. */
export function joinOutput(known: JobOutput | undefined, added: JobOutput): JobOutput {
  if (!known || added.start !== known.end) return added;
  const text = known.text + added.text;
  const dropped = Math.max(0, text.length - MOST_KEPT);
  return { text: text.slice(dropped), start: known.start + dropped, end: added.end };
}

/** The last `count` lines as a terminal would leave them: a progress line shows only its latest state. */
export function lastLines(text: string, count: number): { lines: string[]; hasMore: boolean } {
  const all = text.trimEnd().split("\n");
  const lines = all.slice(-count).map((line) => line.split("\r").findLast(Boolean) ?? "");
  return { lines, hasMore: all.length > count };
}
