import { Server } from "lucide-react";
import type { Task, TurnView } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { sentence } from "../../kit/ProblemText";
import { classes } from "../../lib/classes";
import { Ongoing } from "../../widgets/task/Activity";
import { Resumption } from "../../widgets/task/Resumption";
import { pauseOf } from "../../widgets/task/status";
import styles from "./Card.module.css";

/** Where the task runs, for the card's footer. */
export const RunnerName = ({ name }: { name: string }) => (
  <span className={styles.runner}>
    <Server size={12} role="img" aria-label="Runs on" />
    <span>{name}</span>
  </span>
);

/** Why the task's runner has not begun. */
export function RunnerWait({ task: { runner, runnerWait } }: { task: Task }) {
  if (!runnerWait) return null;
  return (
    <>
      <Ongoing tone="waiting">{`Waits for ${runner ?? "a runner"}`}</Ongoing>
      <Cause message={runnerWait} />
    </>
  );
}

/** `reviewer` has the turn, if the task's own agent doesn't. */
export function LostRunner({ run, reviewer }: { run: TurnView; reviewer?: string }) {
  return (
    <>
      <Badge tone="waiting">{reviewer ? `${reviewer}'s runner lost` : pauseOf(run)}</Badge>
      {run.problem && <Cause message={run.problem.message} />}
      <p className={styles.line}>
        <Resumption run={run} />
      </p>
    </>
  );
}

const Cause = ({ message }: { message: string }) => (
  <p className={classes(styles.line, styles.cause)}>{sentence(message)}</p>
);
