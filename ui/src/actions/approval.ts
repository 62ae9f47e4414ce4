import { readApprovalEffect } from "../api/approval";
import type { Diff, Task, TaskCommand, TaskDetail } from "../api/types";
import { queueMergeAsChosen } from "../features/merging/request";
import { loadDrafts } from "../state/drafts";
import type { Job } from "../state/perform";
import { hasUnsent } from "../widgets/threads/unsent";
import { announceEnding, openNextReview } from "./afterCommand";

export function approval(task: Task, shown: Diff, andMerge: boolean, message?: string): Job {
  const approve: TaskCommand = { action: "approve", revision: shown.revision, message };
  return andMerge
    ? { commands: [approve, queueMergeAsChosen(task)], done: openNextReview }
    : { commands: [approve], done: announceEnding };
}

/** Whether approving opens a dialog first, because it would do something that the person may not expect. */
export async function needsConfirming(task: TaskDetail, shown: Diff, andMerge: boolean) {
  const [effect] = await Promise.all([readApprovalEffect(task, shown.revision, andMerge), loadDrafts(task)]);
  const hasWarnings = shown.dropped.length > 0 || shown.warnings.length > 0 || task.workflowRisks > 0;
  return effect.isSurprising || hasWarnings || hasUnsent(task);
}
