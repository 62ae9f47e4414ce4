import { PERSON } from "../../api/client";
import { useKnownSettings } from "../../api/queries";
import type { Task } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Since, Until } from "../../kit/Clock";
import { sentence } from "../../kit/ProblemText";
import { plural, shortCommit } from "../../lib/format";
import { isOverBudget } from "../../widgets/budget/RaiseBudget";
import { isSomeoneElses } from "../../widgets/forge/request";
import { displayName, nameList, taskNumbers } from "../../widgets/names";
import { ProgressBar } from "../../widgets/ProgressBar";
import { Activity, Ongoing } from "../../widgets/task/Activity";
import { awaitsPick } from "../../widgets/task/attempts";
import { baseNameOf } from "../../widgets/task/stack";
import {
  busyReviews,
  failedReviews,
  isBusy,
  isOpen,
  isRunnerLost,
  stopReasonOf,
  whenItStarts,
} from "../../widgets/task/status";
import { taskBudgetWarning } from "../../widgets/usage";
import styles from "./Card.module.css";
import { CardAttempts } from "./CardAttempts";
import { CardMergeStatus } from "./CardMergeStatus";
import { CardCaution, CardRequest } from "./CardRequest";
import { LostRunner, RunnerWait } from "./CardRunner";
import { CardStack } from "./CardStack";

/** What is happening to a task now, in a line or two. */
export function CardStatus({ task }: { task: Task }) {
  const budget = useKnownSettings(task.project)?.config?.budget;
  const nearBudget = budget && taskBudgetWarning(task, budget);
  if (task.mergedCommit) {
    return (
      <p className={styles.line}>
        Merged as <code>{shortCommit(task.mergedCommit)}</code>
      </p>
    );
  }
  if (!isOpen(task)) return <CardCaution task={task} />;
  if (task.attempts && awaitsPick(task)) {
    const isReady = !task.attempts.statuses.includes("in_progress") && task.activity !== "attempting";
    return (
      <>
        <CardStack task={task} />
        <CardAttempts attempts={task.attempts} isReady={isReady} />
      </>
    );
  }
  return (
    <>
      <CardStack task={task} />
      {task.startsItself ? (
        <p className={styles.line}>{whenItStarts(task)}</p>
      ) : (
        task.waitingFor.length > 0 && <p className={styles.line}>Waits for {taskNumbers(task.waitingFor)}</p>
      )}
      {task.waitsBecause && <p className={styles.line}>{sentence(task.waitsBecause)}</p>}
      {task.needsClarification && (
        <Badge tone={task.needsClarification === PERSON ? "waiting" : "neutral"}>
          Asks {displayName(task.needsClarification)}
        </Badge>
      )}
      <AgentStatus task={task} />
      <RunnerWait task={task} />
      {task.run.sandboxed === false && <Badge tone="waiting">No sandbox</Badge>}
      {nearBudget && !isOverBudget(task.run.problem) && (
        <p className={styles.line} data-tone="waiting">
          Used {nearBudget}
        </p>
      )}
      {task.tooLarge && (
        <>
          <Badge tone="bad">Too large to review</Badge>
          <p className={styles.line}>{sentence(task.tooLarge.message)}</p>
        </>
      )}
      <ReviewStatus task={task} />
      <CardMergeStatus task={task} />
      <CardRequest task={task} />
      {task.mergeProblem && (
        <>
          <Badge tone="bad">Merge refused</Badge>
          <p className={styles.line}>{sentence(task.mergeProblem.message)}</p>
        </>
      )}
    </>
  );
}

function AgentStatus({ task }: { task: Task }) {
  const { activity } = task;
  const { problem, resumeAt, silentSince } = task.run;
  if (activity === "asksPermission") return <Badge tone="waiting">Asks permission</Badge>;
  if (activity === "planWaits") return <Badge tone="waiting">Plan to approve</Badge>;
  if (activity === "agentSilent" && silentSince !== null)
    return (
      <Badge tone="waiting">
        Silent for <Since at={silentSince} />
      </Badge>
    );
  if (isRunnerLost(task.run)) return <LostRunner run={task.run} />;
  if (activity === "rateLimited" && resumeAt !== null) {
    return (
      <>
        <Badge tone="waiting">Rate limited</Badge>
        <p className={styles.line}>
          Resumes in <Until at={resumeAt} />
        </p>
      </>
    );
  }
  // CardMergeStatus has a line for a workflow run.
  if (activity === "inWorkflow" || activity === "workflowNeedsYou") return null;
  if (activity === "settingUp" && task.run.state === "queued") return null;
  if (isBusy(task)) return task.runnerWait ? null : <Activity run={task.run} />;
  const stopReason = stopReasonOf(task);
  if (!stopReason) return null;
  return (
    <>
      <Badge tone={stopReason.tone}>{stopReason.title}</Badge>
      {problem && <p className={styles.line}>{sentence(problem.message)}</p>}
    </>
  );
}

function ReviewStatus({ task }: { task: Task }) {
  const { accepted, rejected, total, unread, dropped } = task.counts;
  switch (task.column) {
    case "completed":
    case "review": {
      const awaited = task.reviewers.filter((name) => name !== PERSON && !task.approvedBy.includes(name));
      const reviewing = busyReviews(task)
        .filter(({ run }) => run.state === "running")
        .map(({ name }) => name);
      const yourTurn = task.attention === "review";
      return (
        <>
          {yourTurn && <Badge tone="waiting">Your turn</Badge>}
          {reviewing.length > 0 && (
            <Ongoing>{`${nameList(reviewing)} ${reviewing.length > 1 ? "are" : "is"} reviewing`}</Ongoing>
          )}
          {busyReviews(task).map(
            ({ name, run }) => isRunnerLost(run) && <LostRunner key={name} run={run} reviewer={name} />,
          )}
          {failedReviews(task).map(({ name }) => (
            <p key={name} className={styles.line} data-tone="bad">
              No verdict from {name}
            </p>
          ))}
          {!yourTurn && reviewing.length === 0 && awaited.length > 0 && (
            <p className={styles.line}>Waits for {nameList(awaited)}</p>
          )}
          {dropped > 0 && (
            <p className={styles.line} data-tone="bad">
              {plural(dropped, "accepted change")} dropped
            </p>
          )}
          {total > 0 && <ProgressBar counts={task.counts} />}
          <p className={styles.line}>
            {total > 0 ? `${accepted + rejected} of ${plural(total, "hunk")} decided` : "No changes"}
            {task.reviewRounds > 0 && ` · round\u00a0${task.reviewRounds + 1}`}
          </p>
        </>
      );
    }
    case "needsFix":
      if (task.mergeProblem) return null;
      return (
        <p className={styles.line}>
          {task.sentBack > 0 && !isSomeoneElses(task)
            ? `${plural(task.sentBack, "hunk")} sent back`
            : "Changes requested"}
        </p>
      );
    case "approved":
      return (
        <>
          {!task.mergeProblem && !task.merging && (
            <p className={styles.line}>Approved by {nameList(task.approvedBy)}</p>
          )}
          {task.activity === "waitsForStack" && (
            <p className={styles.line}>Merges after {baseNameOf(task)}</p>
          )}
          {unread > 0 && <Badge tone="waiting">{plural(unread, "hunk")} unread</Badge>}
        </>
      );
    default:
      return null;
  }
}
