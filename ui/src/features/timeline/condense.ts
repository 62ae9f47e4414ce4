import type { Event, Happening } from "../../api/types";

/** Drops events that a later one makes redundant, and joins consecutive decisions of one kind. */
export function condense(events: Event[]): Event[] {
  const kept: Event[] = [];
  events.forEach((event, index) => {
    if (event.what.kind === "turnEnded" || isRedundant(event.what, events.slice(index + 1))) return;
    const last = kept.at(-1);
    const what = last?.actor === event.actor && joined(last.what, event.what);
    if (what) kept[kept.length - 1] = { ...event, what };
    else kept.push(event);
  });
  return kept;
}

function isRedundant(what: Happening, later: Event[]): boolean {
  const follows = (test: (next: Happening) => boolean) => later.some((event) => test(event.what));
  switch (what.kind) {
    case "revisionTaken":
      return follows((next) => next.kind === "completed" && next.revision === what.revision);
    case "reviewStarted":
      return follows(({ kind }) => kind === "approved" || kind === "changesRequested");
    case "mergeQueued":
      return !what.overridden && follows(({ kind }) => kind === "merged");
    default:
      return false;
  }
}

function joined(first: Happening, second: Happening): Happening | undefined {
  if (first.kind === "revisionTaken" && second.kind === "revisionTaken") return second;
  if (first.kind !== "decided" || second.kind !== "decided") return undefined;
  if (first.decision !== second.decision || first.reason !== second.reason) return undefined;
  return {
    ...second,
    hunks: first.hunks + second.hunks,
    files: [...new Set([...first.files, ...second.files])],
  };
}
