import { watchAgent } from "../actions/afterwards";
import { PermissionRequest } from "../actions/PermissionRequest";
import { StartDialog } from "../actions/StartDialog";
import { UNCONFINED } from "../agents/sandbox";
import { useAttention, useCommand, useSettings } from "../api/queries";
import type { Finding, Task } from "../api/types";
import { href } from "../app/route";
import { Button } from "../components/Button";
import { Caution } from "../components/Caution";
import { openDialog } from "../components/dialogs";
import { displayName } from "../components/wording";
import { SetupProgress } from "../jobs/SetupProgress";
import { isActive } from "../jobs/states";
import { MergeProgress, PullRequestRow } from "../merging/MergeProgress";
import { Question } from "../messages/Question";
import { taskBudgetWarning } from "../usage/amounts";
import { runInCharge } from "../workflows/standing";
import { WorkflowAlert } from "../workflows/TaskRun";
import { Activity } from "./Activity";
import { PlanProposal } from "./PlanProposal";
import { ReviewFailures, ReviewsUnderWay } from "./Reviewers";
import { RunTrouble } from "./RunTrouble";
import { doerOf, isOpen, isWorking } from "./standing";
import styles from "./TaskAlerts.module.css";

type Props = { task: Task; findings: Finding[]; besideLog: boolean };

/** What is happening to the task, or holds it up. The log shows the agent's side of that itself. */
export function TaskAlerts({ task, findings, besideLog }: Props) {
  const budget = useSettings(task.project).data?.config?.budget;
  const questions = (useAttention().data?.questions ?? []).filter(
    (it) => it.project === task.project && it.task === task.id,
  );
  if (!isOpen(task)) return null;
  const nearBudget = budget && taskBudgetWarning(task.usage, budget);
  const inRun = runInCharge(task) !== undefined;
  return (
    <div className={styles.alerts}>
      {!besideLog && <SetupProgress task={task} />}
      <WorkflowAlert task={task} />
      {!besideLog &&
        !inRun &&
        isWorking(task) &&
        !isActive(task.setup?.state) &&
        task.run.permissions.length === 0 && (
          <a className={styles.working} href={href.task(task, "log")} title="Watch the agent  2">
            <p>
              <b>{doerOf(task)}</b> is working
            </p>
            <Activity run={task.run} />
          </a>
        )}
      <ReviewsUnderWay task={task} />
      {!besideLog &&
        task.run.permissions.map((permission) => (
          <PermissionRequest key={permission.id} task={task} permission={permission} />
        ))}
      {task.status === "in_progress" && !inRun && !doerOf(task) && <OwnWork task={task} />}
      {!besideLog && task.attention === "plan" && <PlanProposal task={task} />}
      {questions.map((question) => (
        <Question key={question.id} question={question} />
      ))}
      {task.needsClarification && questions.length === 0 && (
        <Caution>
          <b>{doerOf(task)}</b> waits for an answer from {displayName(task.needsClarification)}.
        </Caution>
      )}
      <RunTrouble task={task} />
      <ReviewFailures task={task} />
      {task.run.sandboxed === false && (
        <Caution>
          <b>No sandbox.</b> This agent {UNCONFINED}.
        </Caution>
      )}
      {nearBudget && !task.run.problem && (
        <Caution>This task has used {nearBudget}. Its agent stops at the budget.</Caution>
      )}
      <MergeProgress task={task} findings={findings} />
      <PullRequestRow task={task} />
    </div>
  );
}

function OwnWork({ task }: { task: Task }) {
  const opening = useCommand(task);
  return (
    <div className={styles.ownWork}>
      <p>No agent has this task. Edit its worktree, then complete it.</p>
      <Button size="small" busy={opening.isPending} onClick={() => opening.mutate({ action: "open" })}>
        Open in editor
      </Button>
      <Button size="small" onClick={() => openDialog(<StartDialog task={task} done={watchAgent} />)}>
        Hand to an agent…
      </Button>
    </div>
  );
}
