import type { Counts, Diff, Task, TaskCommand } from "../api/types";
import { plural } from "../components/wording";
import { queueMergeAsChosen } from "../merging/request";
import { announceEnding, openNextReview } from "./afterwards";
import type { Job } from "./perform";

export const approveLabel = ({ rejected }: Counts, then?: string) =>
  `Approve${rejected > 0 ? ` without ${plural(rejected, "hunk")}` : ""}${then ? ` and ${then}` : ""}`;

export const leavesNothing = ({ rejected, total }: Counts) => rejected === total;

/** Approval is one key, unless it would do something that the person may not expect. */
export const needsConfirming = ({ counts, warnings }: Diff) =>
  counts.unread > 0 || warnings.length > 0 || leavesNothing(counts);

export function approval(task: Task, shown: Diff, andMerge: boolean, message?: string): Job {
  const approve: TaskCommand = { action: "approve", revision: shown.revision, message };
  return andMerge
    ? { commands: [approve, queueMergeAsChosen(task)], done: openNextReview }
    : { commands: [approve], done: announceEnding };
}
