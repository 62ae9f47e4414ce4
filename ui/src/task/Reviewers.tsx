import { usePerform } from "../actions/perform";
import { isLegal } from "../actions/prominence";
import { openReviewers } from "../actions/RequestReviewDialog";
import { PERSON } from "../api/client";
import type { Task } from "../api/types";
import { href } from "../app/route";
import { Avatar } from "../components/Avatar";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { ProblemNote } from "../components/ProblemText";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { capitalised, displayName } from "../components/wording";
import { Activity } from "./Activity";
import { busyReviews, failedReviews, isOpen } from "./standing";
import styles from "./TaskAlerts.module.css";

export function Reviewers({ task }: { task: Task }) {
  const names = new Set([
    ...task.reviewers,
    ...task.approvedBy,
    ...(task.attention === "review" ? [PERSON] : []),
  ]);
  if (names.size === 0) return null;

  const assign = isLegal(task, "requestReview") && (
    <Button variant="quiet" size="small" onClick={() => openReviewers(task)}>
      Assign
    </Button>
  );
  return (
    <PanelSection title="Reviewers" action={assign}>
      {[...names].map((name) => (
        <PanelRow key={name} standing={standing(task, name)}>
          <Avatar name={name} />
          <a href={name === PERSON ? undefined : href.review(task, name)}>
            <b>{displayName(name)}</b>
          </a>
        </PanelRow>
      ))}
      {task.reviewRounds > 0 && (
        <Dim>Agents have sent it back {task.reviewRounds === 1 ? "once" : `${task.reviewRounds} times`}.</Dim>
      )}
      {task.waitsForPerson && failedReviews(task).length === 0 && (
        <Dim>{capitalised(task.waitsForPerson)}</Dim>
      )}
    </PanelSection>
  );
}

function standing(task: Task, name: string) {
  if (task.approvedBy.includes(name)) return "approved";
  if (name === PERSON && task.attention === "review") return "your turn";
  if (!isOpen(task)) return undefined;
  if (task.column === "needsFix") return "waiting for the fix";
  if (task.column !== "review") return undefined;
  const run = task.reviewerRuns.find((review) => review.name === name)?.run;
  if (run?.state === "running") return "reviewing";
  if (run?.state === "queued") return "queued";
  if (run?.problem) return "gave no verdict";
  return name === PERSON ? "asked to review" : "not reviewing";
}

export function ReviewsUnderWay({ task }: { task: Task }) {
  return busyReviews(task).map(({ name, run }) => (
    <a key={name} className={styles.working} href={href.review(task, name)} title="Watch the reviewer">
      <p>
        <b>{name}</b> {run.state === "running" ? "is reviewing" : "will review"}
      </p>
      <Activity run={run} />
    </a>
  ));
}

/** Each review that ended with no verdict, and the ways on. */
export function ReviewFailures({ task }: { task: Task }) {
  const performing = usePerform(task);
  const again = () =>
    performing.mutate({ commands: [{ action: "requestReview", reviewers: task.reviewers }] });
  return failedReviews(task).map(({ name, problem }) => (
    <ProblemNote key={name} error={{ ...problem, message: `No review by ${name}: ${problem.message}` }}>
      <Button size="small" busy={performing.isPending} onClick={again}>
        Review again
      </Button>
      <Button size="small" onClick={() => openReviewers(task)}>
        Assign…
      </Button>
    </ProblemNote>
  ));
}
