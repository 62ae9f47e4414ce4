import type { Column, Comment, Run, RunState, Task, TaskDetail } from "../api/types";
import type { Tone } from "../components/Badge";
import { taskNumbers } from "../components/wording";

type Label = { title: string; tone: Tone };

/** In the order of the work. */
export const COLUMNS: Record<Column, Label> = {
  todo: { title: "To do", tone: "neutral" },
  inProgress: { title: "In progress", tone: "accent" },
  completed: { title: "Completed", tone: "neutral" },
  review: { title: "Review", tone: "waiting" },
  needsFix: { title: "Needs fix", tone: "bad" },
  approved: { title: "Approved", tone: "good" },
};

export const HALTS: Partial<Record<RunState, Label & { remedy: string }>> = {
  failed: { title: "Agent failed", tone: "bad", remedy: "Retry" },
  interrupted: { title: "Interrupted", tone: "waiting", remedy: "Resume" },
  unfinished: { title: "Ended unfinished", tone: "waiting", remedy: "Resume" },
  stopped: { title: "Stopped", tone: "neutral", remedy: "Resume" },
};

export function stateOf(task: Task): Label {
  if (task.status === "deleted") return { title: "Deleted", tone: "neutral" };
  if (task.mergedCommit) return { title: "Merged", tone: "good" };
  if (task.closed) return { title: "Closed", tone: "neutral" };
  return COLUMNS[task.column];
}

export const isOpen = (task: Task) => task.status !== "deleted" && !task.mergedCommit && !task.closed;

export const isBusy = ({ run }: { run: Run }) => run.state === "running" || run.state === "queued";

const reviewsOf = (task: Task) => (isOpen(task) && task.column === "review" ? task.reviewerRuns : []);

/** The agents that are reviewing it, or are about to. */
export const busyReviews = (task: Task) =>
  reviewsOf(task).filter((review) => isBusy(review) && !task.approvedBy.includes(review.name));

export const failedReviews = (task: Task) =>
  reviewsOf(task).flatMap(({ name, run }) =>
    run.problem && !isBusy({ run }) ? [{ name, problem: run.problem }] : [],
  );

/** For a task that starts by itself: "Starts when #3 merges". */
export function whenItStarts({ waitingFor, owner }: Task) {
  if (waitingFor.length === 0) return `Starts when ${owner ?? "an agent"} is free`;
  return `Starts when ${taskNumbers(waitingFor)} ${waitingFor.length === 1 ? "merges" : "merge"}`;
}

/** Busy, and neither waiting out a rate limit nor silent. */
export const isWorking = (task: Task) =>
  isBusy(task) && task.run.resumeAt === null && task.run.silentSince === null;

/** Why the agent is not working on a task that has work left, if that is so. */
export const haltOf = (task: Task) => (task.actions.includes("start") ? HALTS[task.run.state] : undefined);

/** The member or agent that does the task. `null` if the person does. */
export const doerOf = (task: Task) => task.owner ?? task.agent;

/** What a request for changes would pass on. Results, follow-ups and verdicts are no threads to settle. */
export const openThreads = (task: TaskDetail): Comment[] =>
  task.comments.filter(({ kind, replyTo, resolved }) => kind === "comment" && replyTo === null && !resolved);
