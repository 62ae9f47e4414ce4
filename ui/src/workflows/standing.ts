import type { PlacedFinding, RunGlance, RunOutcome, Task, WorkflowFinding, WorkflowInfo } from "../api/types";
import type { Tone } from "../components/Badge";
import type { MarkState } from "../jobs/Mark";

type Standing = { title: string; tone: Tone; mark: MarkState };

export const OUTCOMES: Record<RunOutcome, Standing> = {
  passed: { title: "Passed", tone: "good", mark: "passed" },
  blocked: { title: "Blocked", tone: "bad", mark: "failed" },
  capReached: { title: "Out of rounds", tone: "bad", mark: "failed" },
  failed: { title: "Failed", tone: "bad", mark: "failed" },
  stopped: { title: "Stopped", tone: "neutral", mark: "stopped" },
};

/** An outcome that is about other files than the task's has no colour. */
export function standingOf({ outcome, asks, stale }: RunGlance): Standing {
  if (outcome === null) return { title: "Running", tone: "accent", mark: "running" };
  if (asks) return { title: "Asks you", tone: "waiting", mark: "warning" };
  if (stale) return { title: `${OUTCOMES[outcome].title}, out of date`, tone: "neutral", mark: "none" };
  return OUTCOMES[outcome];
}

export const runUnderWay = ({ workflow }: Task) => (workflow?.outcome === null ? workflow : undefined);

/** The run that the task's next step is up to: it is under way, or it waits for the person. */
export const runInCharge = (task: Task) =>
  runUnderWay(task) ?? (task.attention === "workflow" ? (task.workflow ?? undefined) : undefined);

/** "review, round 2". */
export const progressOf = ({ stage, rounds }: RunGlance) =>
  `${stage ?? "starting"}${rounds > 1 ? `, round\u00a0${rounds}` : ""}`;

export const canResume = ({ outcome, stale }: RunGlance) =>
  !stale && (outcome === "stopped" || outcome === "failed");

export const isLacking = ({ requirement }: WorkflowInfo) =>
  requirement === "missing" || requirement === "waivable";

/** Whether it is a risk that the work still has. */
export const stands = ({ state }: WorkflowFinding) =>
  state === "open" || state === "blocked" || state === "overridden";

/** These have a place in the diff even if their file has none, so that a dismissal can be undone there. */
export const isListed = ({ finding }: PlacedFinding) => stands(finding) || finding.state === "dismissed";

export const placedKey = ({ run, finding }: PlacedFinding) => `run ${run} finding ${finding.id}`;
