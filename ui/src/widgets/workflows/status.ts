import type { PlacedFinding, RunGlance, RunOutcome, Task, WorkflowInfo } from "../../api/types";
import type { Tone } from "../../kit/Badge";
import type { IconState } from "../jobs/StatusIcon";

type RunStatus = { title: string; tone: Tone; icon: IconState };

const OUTCOMES: Record<RunOutcome, RunStatus> = {
  passed: { title: "Passed", tone: "good", icon: "passed" },
  blocked: { title: "Blocked", tone: "bad", icon: "failed" },
  capReached: { title: "Out of rounds", tone: "bad", icon: "failed" },
  failed: { title: "Failed", tone: "bad", icon: "failed" },
  stopped: { title: "Stopped", tone: "neutral", icon: "stopped" },
};

/** A pass is green only if it leaves no risk. */
export const outcomeWith = (outcome: RunOutcome, risks: number, overridden = false): RunStatus =>
  outcome === "passed" && risks > 0
    ? { title: overridden ? "Overridden" : `Passed with ${risks} unfixed`, tone: "waiting", icon: "warning" }
    : OUTCOMES[outcome];

/** How a run is shown. It has no colour if the task's files have changed since. */
export function runStatusOf({ outcome, asks, stale, risks, overridden }: RunGlance): RunStatus {
  if (outcome === null) return { title: "Running", tone: "accent", icon: "running" };
  if (asks) return { title: "Asks you", tone: "waiting", icon: "warning" };
  const status = outcomeWith(outcome, risks, overridden);
  return stale ? { title: `${status.title}, out of date`, tone: "neutral", icon: "none" } : status;
}

export const runUnderWay = ({ workflow }: Task) => (workflow?.outcome === null ? workflow : undefined);

/** The run that the task is waiting on: one that is under way, or one that needs the person. */
export const activeRunOf = (task: Task) =>
  runUnderWay(task) ?? (task.attention === "workflow" ? (task.workflow ?? undefined) : undefined);

/** "review, round 2". */
export const progressOf = ({ stage, rounds }: RunGlance) =>
  `${stage ?? "starting"}${rounds > 1 ? `, round\u00a0${rounds}` : ""}`;

export const canResume = ({ outcome, stale, cause }: RunGlance) =>
  !stale && (!cause || cause === "overBudget") && (outcome === "stopped" || outcome === "failed");

export const needsPass = ({ requirement }: WorkflowInfo) =>
  requirement === "missing" || requirement === "waivable";

/**
 * Whether the side panel lists the finding. The diff shows these even if their file is not in it, so that a
 * dismissal can be undone.
 */
export const isListed = ({ finding }: PlacedFinding) => finding.isRisk || finding.state === "dismissed";

export const placedKey = ({ run, finding }: PlacedFinding) => `run ${run} finding ${finding.id}`;
