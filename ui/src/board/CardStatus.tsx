import { PERSON } from "../api/client";
import { useKnownSettings } from "../api/queries";
import type { Task } from "../api/types";
import { Badge } from "../components/Badge";
import { Since, Until } from "../components/Clock";
import { sentence } from "../components/ProblemText";
import { ProgressBar } from "../components/ProgressBar";
import { displayName, nameList, plural, shortCommit, taskNumbers } from "../components/wording";
import { isActive } from "../jobs/states";
import { Activity, Ongoing } from "../task/Activity";
import { busyReviews, failedReviews, haltOf, isBusy, isOpen, whenItStarts } from "../task/standing";
import { taskBudgetWarning } from "../usage/amounts";
import { runInCharge } from "../workflows/standing";
import styles from "./Card.module.css";
import { CardGates } from "./CardGates";

/** What is happening to a task now, in a line or two. */
export function CardStatus({ task }: { task: Task }) {
  const budget = useKnownSettings(task.project)?.config?.budget;
  const nearBudget = budget && taskBudgetWarning(task.usage, budget);
  if (task.mergedCommit) {
    return (
      <p className={styles.line}>
        Merged as <code>{shortCommit(task.mergedCommit)}</code>
      </p>
    );
  }
  if (!isOpen(task)) return null;
  return (
    <>
      {task.startsItself ? (
        <p className={styles.line}>{whenItStarts(task)}</p>
      ) : (
        task.waitingFor.length > 0 && <p className={styles.line}>Waits for {taskNumbers(task.waitingFor)}</p>
      )}
      {task.needsClarification && (
        <Badge tone={task.needsClarification === PERSON ? "waiting" : "neutral"}>
          Asks {displayName(task.needsClarification)}
        </Badge>
      )}
      <AgentStatus task={task} />
      {task.run.sandboxed === false && <Badge tone="waiting">No sandbox</Badge>}
      {nearBudget && (
        <p className={styles.line} data-tone="waiting">
          Used {nearBudget}
        </p>
      )}
      <ReviewStatus task={task} />
      <CardGates task={task} />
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
  const { permissions, problem, resumeAt, silentSince } = task.run;
  if (permissions.length > 0) return <Badge tone="waiting">Asks permission</Badge>;
  if (task.attention === "plan") return <Badge tone="waiting">Plan to approve</Badge>;
  if (silentSince !== null)
    return (
      <Badge tone="waiting">
        Silent for <Since at={silentSince} />
      </Badge>
    );
  if (resumeAt !== null) {
    return (
      <>
        <Badge tone="waiting">Rate limited</Badge>
        <p className={styles.line}>
          Resumes in <Until at={resumeAt} />
        </p>
      </>
    );
  }
  // A run has a line among the gates.
  if (runInCharge(task)) return null;
  if (task.run.state === "queued" && isActive(task.setup?.state)) return null;
  if (isBusy(task)) return <Activity run={task.run} />;
  const halt = haltOf(task);
  if (!halt) return null;
  return (
    <>
      <Badge tone={halt.tone}>{halt.title}</Badge>
      {problem && <p className={styles.line}>{sentence(problem.message)}</p>}
    </>
  );
}

function ReviewStatus({ task }: { task: Task }) {
  const { accepted, rejected, total, unread } = task.counts;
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
          {failedReviews(task).map(({ name }) => (
            <p key={name} className={styles.line} data-tone="bad">
              No verdict from {name}
            </p>
          ))}
          {!yourTurn && reviewing.length === 0 && awaited.length > 0 && (
            <p className={styles.line}>Waits for {nameList(awaited)}</p>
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
          {task.sentBack > 0 ? `${plural(task.sentBack, "hunk")} sent back` : "Changes requested"}
        </p>
      );
    case "approved":
      return (
        <>
          {!task.mergeProblem && !task.merging && (
            <p className={styles.line}>Approved by {nameList(task.approvedBy)}</p>
          )}
          {unread > 0 && <Badge tone="waiting">{plural(unread, "hunk")} unread</Badge>}
        </>
      );
    default:
      return null;
  }
}
