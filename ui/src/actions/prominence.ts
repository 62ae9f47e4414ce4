import type { Action, Task } from "../api/types";
import { haltOf, isBusy } from "../task/standing";

export type Step = Action | "stop";

/** The steps that get a button, the primary one first. The task's other actions go in its menu. */
export function prominentSteps(task: Task, hasFeedback: boolean): Step[] {
  const legal = (step: Step) => (step === "stop" ? isBusy(task) : task.actions.includes(step));
  return likelySteps(task, hasFeedback).filter(legal);
}

function likelySteps(task: Task, hasFeedback: boolean): Step[] {
  if (task.status === "deleted") return ["restore"];
  if (task.status === "pending") return ["start", "stop"];
  if (task.status === "in_progress") {
    if (isBusy(task)) return ["stop"];
    return haltOf(task) ? ["start", "complete"] : ["complete"];
  }
  if (task.column === "approved") return ["merge", "requestChanges"];
  return hasFeedback ? ["requestChanges", "approve", "stop"] : ["approve", "requestChanges", "stop"];
}
