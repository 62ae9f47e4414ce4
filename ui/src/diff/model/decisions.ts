// What a hunk's decision means to the reader, and what a new one does to a diff before the engine answers.

import { PERSON } from "../../api/client";
import type {
  Counts,
  Decide,
  Diff,
  DiffFile,
  Hunk,
  HunkId,
  LineNumbers,
  RevisionNumber,
} from "../../api/types";
import { changesOf, firstLine } from "./blocks";
import type { Line } from "./rows";

/** An agent's decision is advice: the hunk still asks for the person's attention. */
export const isRead = (hunk: Hunk) => hunk.decidedBy === PERSON && hunk.decision !== "pending";

export const needsDecision = (hunk: Hunk) => hunk.decidable && !isRead(hunk);

const isAccepted = (hunk: Hunk) => hunk.decidable && isRead(hunk) && hunk.decision === "accepted";

/** One sitting of the reader. What they had accepted when it began is folded. */
export interface Round {
  afterVerdictOn: RevisionNumber | null;
  accepted: ReadonlySet<HunkId>;
}

/**
 * A round begins when the page is opened, or with the first revision after a verdict. A revision
 * that merely arrives while the person reads begins none, so nothing folds under them.
 */
export function currentRound(diff: Diff, round?: Round): Round {
  const afterVerdictOn = diff.lastReview !== null && diff.revision > diff.lastReview ? diff.lastReview : null;
  if (round && (afterVerdictOn === null || afterVerdictOn === round.afterVerdictOn)) return round;
  return { afterVerdictOn, accepted: new Set(idsOf(hunksOf(diff.files).filter(isAccepted))) };
}

export const isAcceptedEarlier = (hunk: Hunk, accepted: Round["accepted"]) =>
  accepted.has(hunk.id) && isAccepted(hunk);

export const idsOf = (hunks: Hunk[]) => hunks.map((hunk) => hunk.id);

/** How far the person, not any agent, has come with these hunks. */
export function progressOf(hunks: Hunk[]): Pick<Counts, "accepted" | "rejected" | "unread" | "total"> {
  const decidable = distinct(hunks.filter((hunk) => hunk.decidable));
  const unread = decidable.filter(needsDecision).length;
  const accepted = decidable.filter(isAccepted).length;
  return { accepted, rejected: decidable.length - unread - accepted, unread, total: decidable.length };
}

/** The first hunk whose decision differs between two readings of a diff. */
export function firstRedecided(before: Diff, after: Diff): { path: string; hunk: HunkId } | undefined {
  const standing = (hunk: Hunk) =>
    JSON.stringify([hunk.decision, hunk.decidedBy, hunk.reason, hunk.rejectedLines]);
  const was = new Map(hunksOf(before.files).map((hunk) => [hunk.id, standing(hunk)]));
  for (const { path, hunks } of after.files) {
    const changed = hunks.find((hunk) => was.get(hunk.id) !== standing(hunk));
    if (changed) return { path, hunk: changed.id };
  }
  return undefined;
}

/** Between revisions, several changes can be one hunk. */
export const distinct = (hunks: Hunk[]) => [...new Map(hunks.map((hunk) => [hunk.id, hunk])).values()];

export const hunksOf = (files: DiffFile[]) => distinct(files.flatMap((file) => file.hunks));

/** Deciding several hunks at once leaves alone those decided one by one, unless that is all of them. */
export function restOf(hunks: Hunk[]): Hunk[] {
  const rest = hunks.filter(needsDecision);
  return rest.length > 0 ? rest : hunks.filter((hunk) => hunk.decidable);
}

export function isRejectedLine({ change, ...line }: Line): boolean {
  if (change?.hunk.decision !== "rejected" || !change.hunk.decidable) return false;
  const { rejectedLines, sinceAccepted } = change.hunk;
  const comparable = !sinceAccepted || change.againstAccepted;
  if (line.new === null) return comparable && (rejectedLines?.removed.includes(line.old ?? 0) ?? true);
  const number = line.new;
  if (rejectedLines) return rejectedLines.added.includes(number);
  return (
    comparable ||
    sinceAccepted.changes.some((run) => number >= run.newStart && number < run.newStart + run.newLines)
  );
}

/** The ids of the hunks of `whole` that differ from the last review, which `since` is the diff from. */
export function changedSince(whole: Diff, since: Diff): Set<string> {
  const ids = new Set(hunksOf(since.files).map((hunk) => hunk.id));
  const others = new Map(
    since.files.map((file) => [file.path, file.hunks.filter((hunk) => !hunk.decidable)]),
  );
  for (const file of whole.files) {
    for (const hunk of file.hunks) {
      if (others.get(file.path)?.some((other) => touches(hunk, other))) ids.add(hunk.id);
    }
  }
  return ids;
}

function touches(one: Hunk, other: Hunk): boolean {
  const [first, second] = [firstLine(one.newStart, one.newLines), firstLine(other.newStart, other.newLines)];
  return first <= second + other.newLines && second <= first + one.newLines;
}

/** Files that the decision doesn't touch keep their identity, and with it their rows. */
export function withDecision(diff: Diff, decide: Decide): Diff {
  const ids = new Set(decide.hunks);
  const counts = { ...diff.counts };
  const counted = new Set<string>();
  const change = (hunk: Hunk): Hunk => {
    if (!hunk.decidable || !ids.has(hunk.id)) return hunk;
    const after = decided(hunk, decide, diff.revision);
    if (!counted.has(hunk.id)) recount(counts, hunk, after);
    counted.add(hunk.id);
    return after;
  };
  const files = diff.files.map((file) =>
    file.hunks.some((hunk) => ids.has(hunk.id)) ? { ...file, hunks: file.hunks.map(change) } : file,
  );
  return { ...diff, files, counts };
}

/** Gives nothing if a hunk is not there, so that it can't be told. */
export function filesDecidedBy({ hunks }: Decide, { files }: Diff): string[] | undefined {
  const ids = new Set(hunks);
  const decided = files.filter((file) => file.hunks.filter((hunk) => ids.delete(hunk.id)).length > 0);
  return ids.size === 0 && decided.length > 0 ? decided.map((file) => file.path) : undefined;
}

function recount(counts: Counts, before: Hunk, after: Hunk) {
  counts[before.decision] -= 1;
  counts[after.decision] += 1;
  counts.unread += Number(isRead(before)) - Number(isRead(after));
}

function decided(hunk: Hunk, decide: Decide, revision: number): Hunk {
  const made = decide.decision !== "pending";
  const repeats = isRead(hunk) && hunk.decision === decide.decision;
  return {
    ...hunk,
    decision: decide.decision,
    decidedBy: made ? PERSON : null,
    decidedIn: made ? revision : null,
    reason: (decide.reason ?? (repeats && hunk.reason)) || null,
    rejectedLines: null,
    returned: false,
    ...(decide.entirely && { sinceAccepted: null }),
    ...(decide.lines && partly(hunk, decide.lines, decide.decision === "rejected")),
  };
}

function partly(
  hunk: Hunk,
  chosen: LineNumbers,
  rejecting: boolean,
): Pick<Hunk, "decision" | "rejectedLines"> {
  const all = changedNumbers(hunk);
  const rejected = rejecting ? chosen : without(all, chosen);
  if (sizeOf(rejected) === 0) return { decision: "accepted", rejectedLines: null };
  return { decision: "rejected", rejectedLines: sizeOf(rejected) === sizeOf(all) ? null : rejected };
}

/** Adds a choice of lines to those already rejected in the hunk, where the engine would replace them. */
export function lineDecision(hunk: Hunk, decision: "accepted" | "rejected", chosen: LineNumbers): Decide {
  const earlier = isRead(hunk) ? hunk.rejectedLines : null;
  if (!earlier) return { decision, hunks: [hunk.id], lines: chosen };
  const kept = without(earlier, chosen);
  const lines =
    decision === "accepted"
      ? kept
      : { removed: [...kept.removed, ...chosen.removed], added: [...kept.added, ...chosen.added] };
  if (sizeOf(lines) === 0) return { decision: "accepted", hunks: [hunk.id] };
  return { decision: "rejected", hunks: [hunk.id], lines };
}

/** Rejects these hunks. One that is already rejected in part keeps its choice of lines. */
export function rejectionsOf(hunks: Hunk[]): Decide[] {
  const isPart = (hunk: Hunk) => isRead(hunk) && hunk.rejectedLines !== null;
  const whole: Decide = { decision: "rejected", hunks: idsOf(hunks.filter((hunk) => !isPart(hunk))) };
  const parts = hunks.filter(isPart).map(
    ({ id, rejectedLines }): Decide => ({
      decision: "rejected",
      hunks: [id],
      lines: rejectedLines ?? undefined,
    }),
  );
  return whole.hunks?.length ? [whole, ...parts] : parts;
}

export const sizeOf = (lines: LineNumbers) => lines.removed.length + lines.added.length;

function changedNumbers(hunk: Hunk): LineNumbers {
  const changes = changesOf(hunk, false);
  return {
    removed: changes.flatMap((change) => change.removed.map((_, index) => change.oldFirst + index)),
    added: changes.flatMap((change) => change.added.map((_, index) => change.newFirst + index)),
  };
}

function without(lines: LineNumbers, others: LineNumbers): LineNumbers {
  const side = (name: keyof LineNumbers) => {
    const dropped = new Set(others[name]);
    return lines[name].filter((number) => !dropped.has(number));
  };
  return { removed: side("removed"), added: side("added") };
}
