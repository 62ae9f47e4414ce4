import type { Action, Task } from "../api/types";
import { isProposed } from "../merging/request";
import { busyReviews, haltOf, isBusy, isOpen } from "../task/standing";
import { runUnderWay } from "../workflows/standing";

export type Step = Action | "stop" | "cancelMerge";

/** The steps that get a button, the primary one first. The task's other actions go in its menu. */
export function prominentSteps(task: Task, hasFeedback: boolean): Step[] {
  return likelySteps(task, hasFeedback).filter((step) => isLegal(task, step));
}

export function isLegal(task: Task, step: Step) {
  if (step === "stop")
    return (
      isBusy(task) || runUnderWay(task) !== undefined || task.startsItself || busyReviews(task).length > 0
    );
  // Asking again replaces the reviewers.
  if (step === "requestReview" && task.column === "review") return isOpen(task);
  if (step === "cancelMerge") return task.merging !== null;
  return task.actions.includes(step) && !(step === "merge" && task.merging);
}

function likelySteps(task: Task, hasFeedback: boolean): Step[] {
  if (task.status === "deleted") return ["restore"];
  if (task.merging) return ["cancelMerge"];
  if (runUnderWay(task)) return ["stop"];
  // The plan has its own button, beside its text.
  if (task.attention === "plan") return [];
  // So has a run that is held up.
  if (task.attention === "workflow" && task.status === "in_progress") return [];
  if (task.status === "pending") return ["start", "stop"];
  if (task.status === "in_progress") {
    if (isBusy(task)) return ["stop"];
    return haltOf(task) ? ["start", "complete"] : ["complete"];
  }
  if (task.column === "approved") return isProposed(task) ? ["requestChanges"] : ["merge", "requestChanges"];
  return hasFeedback || wouldBeRefused(task)
    ? ["requestChanges", "approve", "stop"]
    : ["approve", "requestChanges", "stop"];
}

const wouldBeRefused = ({ checks, audit }: Task) =>
  audit.failures > 0 || (checks?.state === "failed" && !checks.stale);
