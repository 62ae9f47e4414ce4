import { openReviewers } from "../../actions/RequestReviewDialog";
import { isLegal } from "../../actions/steps";
import { PERSON } from "../../api/client";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { ProblemNote, sentence } from "../../kit/ProblemText";
import { PanelRow, PanelSection } from "../../kit/SidePanel";
import { capitalised } from "../../lib/format";
import { usePerform } from "../../state/perform";
import { href } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { isOverBudget, RaiseBudgetButton } from "../../widgets/budget/RaiseBudget";
import { displayName } from "../../widgets/names";
import { Activity, WatchLink } from "../../widgets/task/Activity";
import { busyReviews, failedReviews, isOpen, isRunnerLost } from "../../widgets/task/status";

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
        <PanelRow key={name} status={reviewStatusOf(task, name)}>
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

function reviewStatusOf(task: Task, name: string) {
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
    <WatchLink key={name} href={href.review(task, name)} title="Watch the reviewer">
      <p>
        <b>{name}</b> {run.state === "running" ? "is reviewing" : "will review"}
      </p>
      <Activity run={run} />
      {run.problem && isRunnerLost(run) && <Dim>{sentence(run.problem.message)}</Dim>}
    </WatchLink>
  ));
}

/** Shows each review that ended with no verdict, with buttons to try again. */
export function ReviewFailures({ task }: { task: Task }) {
  const performing = usePerform(task);
  const again = () =>
    performing.mutate({ commands: [{ action: "requestReview", reviewers: task.reviewers }] });
  return failedReviews(task).map(({ name, problem }) => (
    <ProblemNote key={name} error={{ ...problem, message: `No review by ${name}: ${problem.message}` }}>
      {isOverBudget(problem) ? (
        <RaiseBudgetButton project={task.project} task={task.id} />
      ) : (
        <Button size="small" busy={performing.isPending} onClick={again}>
          Review again
        </Button>
      )}
      <Button size="small" onClick={() => openReviewers(task)}>
        Assign…
      </Button>
    </ProblemNote>
  ));
}
