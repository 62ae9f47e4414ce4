import { useMemo } from "react";
import { PermissionRequest } from "../actions/PermissionRequest";
import type { TaskDetail } from "../api/types";
import { Button } from "../components/Button";
import { Empty, Unavailable } from "../components/States";
import { lacksSetup, SetupProgress } from "../jobs/SetupProgress";
import { Feed } from "../task/Feed";
import { PlanProposal } from "../task/PlanProposal";
import { doerOf, isBusy, isOpen } from "../task/standing";
import styles from "./AgentLog.module.css";
import { Entry } from "./Entry";
import { FollowUp } from "./FollowUp";
import { transcript } from "./transcript";
import { useLog } from "./useLog";

export function AgentLog({ task, turn }: { task: TaskDetail; turn: number | undefined }) {
  const { log, extending } = useLog(task, turn);
  const lines = useMemo(() => transcript(log.data?.lines ?? []), [log.data]);
  if (!log.data) return <Unavailable query={log} />;

  const { start, end, size } = log.data;
  if (size === 0 && !isBusy(task) && !lacksSetup(task)) {
    return (
      <Empty title="No agent has worked on this task">
        {task.actions.includes("start") &&
          "Start one, and its messages, plan and tool calls show here as it works."}
      </Empty>
    );
  }

  const liveTurn = isBusy(task) && end >= size ? lines.at(-1)?.turn : undefined;
  return (
    <Feed label="Agent log" fromTop={turn !== undefined} firstEntry={start} footer={<Footer task={task} />}>
      {start > 0 && (
        <Button
          variant="quiet"
          size="small"
          busy={extending.isPending}
          onClick={() => extending.mutate({ before: start })}
        >
          Show earlier
        </Button>
      )}
      {lines.map((line) => (
        <Entry key={line.key} line={line} live={line.turn === liveTurn} sought={line.turn === turn} />
      ))}
      {end < size && (
        <Button
          variant="quiet"
          size="small"
          busy={extending.isPending}
          onClick={() => extending.mutate({ after: end })}
        >
          Show later
        </Button>
      )}
      <SetupProgress task={task} lines={16} />
    </Feed>
  );
}

function Footer({ task }: { task: TaskDetail }) {
  if (!isOpen(task) || !doerOf(task)) return null;

  return (
    <>
      {task.run.permissions.map((permission) => (
        <div key={permission.id} className={styles.asking}>
          <PermissionRequest task={task} permission={permission} />
        </div>
      ))}
      {task.attention === "plan" && (
        <div className={styles.asking}>
          <PlanProposal task={task} aboveComposer />
        </div>
      )}
      <FollowUp task={task} />
    </>
  );
}
