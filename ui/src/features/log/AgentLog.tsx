import { api, PERSON } from "../../api/client";
import { keys } from "../../api/keys";
import { useTimeline } from "../../api/queries";
import type { TaskDetail } from "../../api/types";
import { Dim } from "../../kit/Dim";
import { Empty } from "../../kit/States";
import { href } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { lacksSetup, SetupProgress } from "../../widgets/jobs/SetupProgress";
import { Activity } from "../../widgets/task/Activity";
import { PermissionRequest } from "../../widgets/task/PermissionRequest";
import { PlanProposal } from "../../widgets/task/PlanProposal";
import { assigneeNameOf, isBusy, isOpen } from "../../widgets/task/status";
import styles from "./AgentLog.module.css";
import { FollowUp } from "./FollowUp";
import { LogFeed } from "./LogFeed";
import { useLog } from "./useLog";

type Props = { task: TaskDetail; turn?: number; reviewer?: string };

/** The log of the task's owner, or of one `reviewer`. */
export function AgentLog({ task, turn, reviewer }: Props) {
  const events = useTimeline(task).data ?? [];
  const asked = events.flatMap(({ what }) => (what.kind === "reviewRequested" ? what.reviewers : []));
  const reviewers = [...new Set([...asked, ...task.reviewers])].filter((name) => name !== PERSON);
  const choice = (name: string, part: string, to: string, current: boolean) => (
    <a key={to} href={to} aria-current={current ? "page" : undefined}>
      <Avatar name={name} /> {name} <Dim>{part}</Dim>
    </a>
  );
  return (
    <div className={styles.titled}>
      {reviewers.length > 0 && (
        <nav aria-label="Whose log">
          {choice(assigneeNameOf(task) ?? "you", "owner", href.task(task, "log"), !reviewer)}
          {reviewers.map((name) => choice(name, "review", href.review(task, name), name === reviewer))}
        </nav>
      )}
      {reviewer ? (
        <ReviewerLog key={reviewer} task={task} reviewer={reviewer} />
      ) : (
        <OwnerLog task={task} turn={turn} />
      )}
    </div>
  );
}

function OwnerLog({ task, turn }: Props) {
  const reading = useLog(keys.log(task), (query) => api.log(task, query), turn);
  if (
    reading.log.data?.size === 0 &&
    !isBusy(task) &&
    !lacksSetup(task) &&
    task.run.permissions.length === 0
  ) {
    return (
      <Empty title="No agent has worked on this task">
        {task.actions.includes("start") &&
          "Start one, and its messages, plan and tool calls show here as it works."}
      </Empty>
    );
  }
  const footer = isOpen(task) && (
    <>
      <Requests task={task} />
      {task.attention === "plan" && (
        <div className={styles.asking}>
          <PlanProposal task={task} aboveComposer />
        </div>
      )}
      {assigneeNameOf(task) && <FollowUp task={task} />}
    </>
  );
  return (
    <LogFeed label="Agent log" reading={reading} busy={isBusy(task)} turn={turn} footer={footer}>
      <SetupProgress task={task} lines={16} />
    </LogFeed>
  );
}

function ReviewerLog({ task, reviewer }: Props) {
  const reading = useLog([...keys.log(task), reviewer], (query) => api.log(task, { ...query, reviewer }));
  const busy = task.reviewerRuns.find((review) => review.name === reviewer && isBusy(review));
  const footer = (
    <>
      <Requests task={task} />
      {busy && <Activity run={busy.run} />}
    </>
  );
  return (
    <LogFeed label="Agent log" reading={reading} busy={busy !== undefined} footer={footer}>
      {reading.log.data?.size === 0 && <Dim>{reviewer} has not begun to review this task.</Dim>}
    </LogFeed>
  );
}

const Requests = ({ task }: Props) =>
  task.run.permissions.map((permission) => (
    <div key={permission.id} className={styles.asking}>
      <PermissionRequest task={task} permission={permission} />
    </div>
  ));
