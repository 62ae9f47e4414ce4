import { knownDraft } from "../api/drafts";
import type { Config, MergeMethod, MergeOptions, Task, TaskCommand } from "../api/types";

/** Nobody waits for the queue: the card and a toast tell the outcome. */
export const queueMerge = (options: MergeOptions = {}): TaskCommand => ({
  action: "merge",
  ...options,
  noWait: true,
});

export const messageKey = (acceptedOnly: boolean) => (acceptedOnly ? "task:mergeAccepted" : "task:merge");

/** What was last chosen in each task's merge dialog, by UUID, for another try after a refusal. */
export const lastChoices = new Map<string, { method: MergeMethod; acceptedOnly: boolean }>();

/** For a merge without the dialog, which must not drop what was written and chosen there before. */
export function queueMergeAsChosen(task: Task) {
  const last = lastChoices.get(task.uuid);
  const method = last?.acceptedOnly ? undefined : last?.method;
  return queueMerge({ message: knownDraft(task, messageKey(false)), method });
}

/** Its pull request holds the work as it is now, so the next move is not the person's. */
export const isProposed = (task: Task) => task.pullRequest?.revision === task.revision && !task.mergeProblem;

export const usualMethod = (task: Task, config: Config | null | undefined): MergeMethod =>
  task.pullRequest ? "pull-request" : (config?.merge.method ?? "squash");

/** What the last approval sets off by itself, if anything. It follows "Approve and". */
export function afterApproval(task: Task, config: Config | null | undefined) {
  if (task.pullRequest) return "push";
  if (config?.review.auto_merge) return usualMethod(task, config) === "pull-request" ? "push" : "merge";
}

export const METHODS: Record<MergeMethod, string> = {
  squash: "Squash",
  merge: "Merge commit",
  "pull-request": "Pull request",
};
