// What a hunk's decision means to the reader, and what a new one does to a diff before the engine answers.

import { PERSON } from "../../../api/client";
import type { PagedDiff, PagedFile } from "../../../api/pagedDiff";
import type {
  Counts,
  Decide,
  Decision,
  Diff,
  DiffFile,
  FileSummary,
  Hunk,
  HunkId,
  LineNumbers,
} from "../../../api/types";
import type { Round } from "../../../state/place";
import { changesOf } from "./blocks";
import type { Line } from "./rows";

/** Whether the person has decided the hunk. An agent's decision is only advice, so it doesn't count. */
export const isRead = (hunk: Hunk) => hunk.decidedBy === PERSON && hunk.decision !== "pending";

export const needsDecision = (hunk: Hunk) => hunk.decidable && !isRead(hunk);

const isAccepted = (hunk: Hunk) => hunk.decidable && isRead(hunk) && hunk.decision === "accepted";

/**
 * A round begins when the diff is first opened, or with the first revision after a verdict. Any other new revision
 * continues the round, so that no hunk folds while the person is reading.
 */
export function currentRound(
  diff: Pick<PagedDiff, "files" | "revision" | "lastReview">,
  round?: Round,
): Round {
  const afterVerdictOn = diff.lastReview !== null && diff.revision > diff.lastReview ? diff.lastReview : null;
  if (round && (afterVerdictOn === null || afterVerdictOn === round.afterVerdictOn)) return round;
  const accepted = diff.files.flatMap(
    ({ hunks, unloaded }) => unloaded?.accepted ?? idsOf(hunks.filter(isAccepted)),
  );
  return { afterVerdictOn, accepted: new Set(accepted) };
}

export const isAcceptedEarlier = (hunk: Hunk, accepted: Round["accepted"]) =>
  accepted.has(hunk.id) && isAccepted(hunk);

export const idsOf = (hunks: Hunk[]) => hunks.map((hunk) => hunk.id);

/** Counts of the person's decisions. An agent's don't count. */
type Progress = Pick<Counts, "accepted" | "rejected" | "unread" | "total">;

export function progressInSummary({ decidable, accepted, rejected }: FileSummary): Progress {
  const decided = { accepted: accepted?.length ?? 0, rejected: rejected?.length ?? 0 };
  return { ...decided, unread: decidable - decided.accepted - decided.rejected, total: decidable };
}

/** Remembered, so that a decision counts only its own file again. */
const progressByFile = new WeakMap<PagedFile, Progress>();

export function progressInFile(file: PagedFile): Progress {
  if (file.unloaded) return progressInSummary(file.unloaded);
  const progress = progressByFile.get(file) ?? progressOf(file.hunks);
  progressByFile.set(file, progress);
  return progress;
}

export function progressInFiles(files: PagedFile[]): Progress {
  const sum = { accepted: 0, rejected: 0, unread: 0, total: 0 };
  for (const file of files) {
    const { accepted, rejected, unread, total } = progressInFile(file);
    sum.accepted += accepted;
    sum.rejected += rejected;
    sum.unread += unread;
    sum.total += total;
  }
  return sum;
}

export const hunkCountOf = (files: PagedFile[]) =>
  files.reduce((sum, { hunks, unloaded }) => sum + (unloaded?.hunks ?? distinct(hunks).length), 0);

function progressOf(hunks: Hunk[]): Progress {
  const decidable = distinct(hunks.filter((hunk) => hunk.decidable));
  const unread = decidable.filter(needsDecision).length;
  const accepted = decidable.filter(isAccepted).length;
  return { accepted, rejected: decidable.length - unread - accepted, unread, total: decidable.length };
}

/** The first hunk whose decision differs between two readings of a diff. */
export function firstRedecided(
  before: Pick<PagedDiff, "files">,
  after: Pick<PagedDiff, "files">,
): { path: string; hunk: HunkId } | undefined {
  const decisionKey = (hunk: Hunk) =>
    JSON.stringify([hunk.decision, hunk.decidedBy, hunk.reason, hunk.rejectedLines]);
  const was = new Map(hunksOf(before.files).map((hunk) => [hunk.id, decisionKey(hunk)]));
  const earlierFiles = new Map(before.files.map((file) => [file.path, file]));
  for (const file of after.files) {
    const earlier = earlierFiles.get(file.path);
    const hunk =
      earlier && (earlier.unloaded || file.unloaded)
        ? firstDifference(personsDecisions(earlier), personsDecisions(file))
        : file.hunks.find((it) => was.get(it.id) !== decisionKey(it))?.id;
    if (hunk) return { path: file.path, hunk };
  }
  return undefined;
}

/** As much of a file's decisions as its summary tells. */
export function personsDecisions({ hunks, unloaded }: PagedFile) {
  const decisions = new Map<HunkId, Decision>(hunks.filter(isRead).map((hunk) => [hunk.id, hunk.decision]));
  for (const id of unloaded?.accepted ?? []) decisions.set(id, "accepted");
  for (const id of unloaded?.rejected ?? []) decisions.set(id, "rejected");
  return decisions;
}

const firstDifference = (one: Map<HunkId, Decision>, other: Map<HunkId, Decision>) =>
  [...one.keys(), ...other.keys()].find((id) => one.get(id) !== other.get(id));

/** Removes repeats. In a diff between revisions, one hunk can appear as several changes. */
export const distinct = (hunks: Hunk[]) => [...new Map(hunks.map((hunk) => [hunk.id, hunk])).values()];

export const hunksOf = (files: DiffFile[]) => distinct(files.flatMap((file) => file.hunks));

/** The hunks that a key for several should decide: the undecided ones, or all of them if none is undecided. */
export function restOf(hunks: Hunk[]): Hunk[] {
  const rest = hunks.filter(needsDecision);
  return rest.length > 0 ? rest : hunks.filter((hunk) => hunk.decidable);
}

/** Whether a verdict would revert this line. */
export function isRejectedLine({ change, ...line }: Line): boolean {
  if (change?.hunk.decision !== "rejected" || !change.hunk.decidable) return false;
  const { rejectedLines, sinceAccepted } = change.hunk;
  // Rejecting an edited hunk reverts only the edit, so against the base only the edit's lines count.
  const showsWhatIsReverted = !sinceAccepted || change.againstAccepted;
  if (line.new === null)
    return showsWhatIsReverted && (rejectedLines?.removed.includes(line.old ?? 0) ?? true);
  const number = line.new;
  if (rejectedLines) return rejectedLines.added.includes(number);
  return (
    showsWhatIsReverted ||
    sinceAccepted.changes.some((run) => number >= run.newStart && number < run.newStart + run.newLines)
  );
}

/** The ids of the hunks that have changed since the last review. `since` is the diff from that review. */
export const changedIn = (since: Diff) =>
  new Set(idsOf(hunksOf(since.files).filter((hunk) => !hunk.unchanged)));

/**
 * The diff as it will be once the engine has the decision. Untouched files stay the same objects, so their rows
 * are reused.
 */
export function withDecision<Read extends Diff>(diff: Read, decide: Decide): Read {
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

/** The paths of the files that hold the decided hunks. Undefined if the diff lacks one of the hunks. */
export function filesDecidedBy({ hunks }: Decide, { files }: Diff): string[] | undefined {
  const notFound = new Set(hunks);
  const paths = new Set<string>();
  for (const file of files) {
    for (const { id } of file.hunks) {
      if (notFound.delete(id)) paths.add(file.path);
    }
  }
  return notFound.size === 0 && paths.size > 0 ? [...paths] : undefined;
}

function recount(counts: Counts, before: Hunk, after: Hunk) {
  counts[before.decision] -= 1;
  counts[after.decision] += 1;
  if (isRead(before)) counts.unread += 1;
  if (isRead(after)) counts.unread -= 1;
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

/**
 * The request that decides some lines of a hunk. The engine replaces a hunk's rejected lines, so this includes
 * those rejected earlier.
 */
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

/** The requests that reject these hunks. A hunk that is already rejected in part keeps its choice of lines. */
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
