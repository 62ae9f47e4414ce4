import { watchAgent } from "../../actions/afterCommand";
import { StartDialog } from "../../actions/StartDialog";
import { useAttention, useCommand, useSettings } from "../../api/queries";
import type { AuditFinding, Task } from "../../api/types";
import { RequestAlerts } from "../../features/forge/RequestAlerts";
import { StartedBehind } from "../../features/merging/BehindRemote";
import { MergeProgress } from "../../features/merging/MergeProgress";
import { StackAlert } from "../../features/stack/StackAlert";
import { Question } from "../../features/team/messages/Question";
import { WorkflowAlert } from "../../features/workflows/TaskRun";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { sentence } from "../../kit/ProblemText";
import { openDialog } from "../../state/dialogs";
import { href } from "../../state/route";
import { UNCONFINED, UNCONFINED_THERE } from "../../widgets/agents/sandbox";
import { isSomeoneElses } from "../../widgets/forge/request";
import { SetupProgress } from "../../widgets/jobs/SetupProgress";
import { isActive } from "../../widgets/jobs/states";
import { displayName } from "../../widgets/names";
import { Activity, WatchLink } from "../../widgets/task/Activity";
import { PermissionRequest } from "../../widgets/task/PermissionRequest";
import { PlanProposal } from "../../widgets/task/PlanProposal";
import { assigneeNameOf, isOpen, isWorking } from "../../widgets/task/status";
import { TooLarge } from "../../widgets/task/TooLarge";
import { taskBudgetWarning } from "../../widgets/usage";
import { activeRunOf } from "../../widgets/workflows/status";
import { AgentTrouble } from "./AgentTrouble";
import { ReviewFailures, ReviewsUnderWay } from "./Reviewers";
import styles from "./TaskAlerts.module.css";

type Props = { task: Task; findings: AuditFinding[]; besideLog: boolean };

/** Shows what is happening to the task, or blocks it. With `besideLog`, it leaves out what the log shows itself. */
export function TaskAlerts({ task, findings, besideLog }: Props) {
  const budget = useSettings(task.project).data?.config?.budget;
  const questions = (useAttention().data?.questions ?? []).filter(
    (it) => it.project === task.project && it.task === task.id,
  );
  if (!isOpen(task)) return null;
  const nearBudget = budget && taskBudgetWarning(task, budget);
  const inRun = activeRunOf(task) !== undefined;
  const isByHand = task.status === "in_progress" && !assigneeNameOf(task) && !isSomeoneElses(task);
  return (
    <div className={styles.alerts}>
      {!besideLog && <SetupProgress task={task} />}
      <StackAlert task={task} />
      <WorkflowAlert task={task} />
      {!besideLog &&
        !inRun &&
        isWorking(task) &&
        !task.runnerWait &&
        !isActive(task.setup?.state) &&
        task.run.permissions.length === 0 && (
          <WatchLink href={href.task(task, "log")} title="Watch the agent  2">
            <p>
              <b>{assigneeNameOf(task)}</b> is working{task.runner && ` on ${task.runner}`}
            </p>
            <Activity run={task.run} />
          </WatchLink>
        )}
      <ReviewsUnderWay task={task} />
      {!besideLog &&
        task.run.permissions.map((permission) => (
          <PermissionRequest key={permission.id} task={task} permission={permission} />
        ))}
      {isByHand && !inRun && task.remedy !== "chooseOwner" && <OwnWork task={task} />}
      {!besideLog && task.attention === "plan" && <PlanProposal task={task} />}
      {questions.map((question) => (
        <Question key={question.id} question={question} />
      ))}
      {task.needsClarification && questions.length === 0 && (
        <Caution>
          <b>{assigneeNameOf(task)}</b> waits for an answer from {displayName(task.needsClarification)}.
        </Caution>
      )}
      <TooLarge task={task} />
      <StartedBehind task={task} />
      {task.runnerWait && (
        <Caution>
          <b>Waits for {task.runner ?? "a runner"}.</b> {sentence(task.runnerWait)}
        </Caution>
      )}
      <AgentTrouble task={task} />
      <ReviewFailures task={task} />
      {task.run.sandboxed === false && (
        <Caution>
          <b>No sandbox{task.runner && ` on ${task.runner}`}.</b> This agent{" "}
          {task.runner ? UNCONFINED_THERE : UNCONFINED}.
        </Caution>
      )}
      {nearBudget && !task.run.problem && (
        <Caution>This task has used {nearBudget}. Its agent stops at the budget.</Caution>
      )}
      <MergeProgress task={task} findings={findings} />
      <RequestAlerts task={task} />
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
