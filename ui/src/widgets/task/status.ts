import type {
  Column,
  Comment,
  Section,
  Task,
  TaskBrief,
  TaskDetail,
  TurnState,
  TurnView,
} from "../../api/types";
import type { Tone } from "../../kit/Badge";
import { taskNumbers } from "../names";

type Label = { title: string; tone: Tone };

/** The board's columns, from left to right. */
export const COLUMNS: Record<Column, Label> = {
  todo: { title: "To do", tone: "neutral" },
  inProgress: { title: "In progress", tone: "accent" },
  completed: { title: "Completed", tone: "neutral" },
  review: { title: "Review", tone: "waiting" },
  needsFix: { title: "Needs fix", tone: "bad" },
  approved: { title: "Approved", tone: "good" },
};

/** `remedy` labels the button that starts the agent again. */
type StopReason = Label & { remedy: string };

export const STOP_REASONS: Partial<Record<TurnState, StopReason>> = {
  failed: { title: "Agent failed", tone: "bad", remedy: "Retry" },
  interrupted: { title: "Interrupted", tone: "waiting", remedy: "Resume" },
  unfinished: { title: "Ended unfinished", tone: "waiting", remedy: "Resume" },
  stopped: { title: "Stopped", tone: "neutral", remedy: "Resume" },
};

export const SECTIONS: Record<Section, Label> = {
  ...COLUMNS,
  merged: { title: "Merged", tone: "good" },
  closed: { title: "Closed", tone: "neutral" },
  deleted: { title: "Deleted", tone: "neutral" },
  attempt: { title: "Attempt", tone: "neutral" },
};

export function stateOf(task: Task): Label {
  if (task.status === "deleted") return SECTIONS.deleted;
  if (task.mergedCommit) return SECTIONS.merged;
  if (task.closed) return SECTIONS.closed;
  return COLUMNS[task.column];
}

export const isOnTheBoard = ({ section }: TaskBrief) => section !== "deleted" && section !== "attempt";

/** `isOpen`, for a task in brief. */
export const isInAColumn = ({ section }: TaskBrief) => section in COLUMNS;

export const isOpen = (task: Task) => task.status !== "deleted" && !task.mergedCommit && !task.closed;

export const isBusy = ({ run }: { run: TurnView }) => run.state === "running" || run.state === "queued";

const reviewsOf = (task: Task) => (isOpen(task) && task.column === "review" ? task.reviewerRuns : []);

/** The agents that are reviewing it, or are about to. */
export const busyReviews = (task: Task) =>
  reviewsOf(task).filter((review) => isBusy(review) && !task.approvedBy.includes(review.name));

export const failedReviews = (task: Task) =>
  reviewsOf(task).flatMap(({ name, run }) =>
    run.problem && !isBusy({ run }) ? [{ name, problem: run.problem }] : [],
  );

/** For a task that starts by itself: "Starts when #3 merges". */
export function whenItStarts({ waitingFor, waitsBecause, owner }: Task) {
  if (waitingFor.length === 0) return `Starts when ${owner ?? "an agent"} is free`;
  const [one, several] = waitsBecause ? ["is ready", "are ready"] : ["merges", "merge"];
  return `Starts when ${taskNumbers(waitingFor)} ${waitingFor.length === 1 ? one : several}`;
}

export const isRunnerLost = ({ problem, resumeAt }: TurnView) =>
  resumeAt !== null && problem?.code === "runner_lost";

/** Why a turn that has a `resumeAt` is paused. */
export const pauseOf = (run: TurnView) => (isRunnerLost(run) ? "Runner lost" : "Rate limited");

/** Busy, and neither paused nor silent. */
export const isWorking = (task: Task) =>
  isBusy(task) && task.run.resumeAt === null && task.run.silentSince === null;

const IDLE: StopReason = { title: "Nothing to do", tone: "waiting", remedy: "Resume" };
const NOT_STARTED: StopReason = { title: "Waited for", tone: "waiting", remedy: "Start" };
const NO_OWNER: StopReason = { title: "No owner", tone: "waiting", remedy: "Choose an owner…" };
const RUNNER_FAILED: StopReason = { title: "Runner failed", tone: "bad", remedy: "Retry" };
const OVER_BUDGET: StopReason = { title: "Over budget", tone: "waiting", remedy: "Raise the budget…" };

/** Why no agent is at work, if the task has work left and can be started again. */
export function stopReasonOf({ actions, activity, remedy, run }: Task): StopReason | undefined {
  if (!actions.includes("start")) return undefined;
  if (remedy === "chooseOwner") return NO_OWNER;
  if (run.state === "failed" && run.problem?.code === "budget_spent") return OVER_BUDGET;
  if (run.state === "failed" && run.problem?.code.startsWith("runner_")) return RUNNER_FAILED;
  if (activity === "agentIdle") return IDLE;
  if (activity === "notStarted") return NOT_STARTED;
  return STOP_REASONS[run.state];
}

/** The member or agent that does the task. `null` if the person does. */
export const assigneeNameOf = (task: Task) => task.owner ?? task.agent;

/**
 * The unresolved comment threads, which a request for changes passes on. Results, follow-ups and verdicts don't
 * count.
 */
export const openThreads = (task: TaskDetail): Comment[] =>
  task.comments.filter(({ kind, replyTo, resolved }) => kind === "comment" && replyTo === null && !resolved);
