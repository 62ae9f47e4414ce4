import { watchAgent } from "../actions/afterwards";
import { PermissionRequest } from "../actions/PermissionRequest";
import { usePerform } from "../actions/perform";
import { sendBackForConflict } from "../actions/remedies";
import { StartDialog } from "../actions/StartDialog";
import { useCommand } from "../api/queries";
import type { Problem, Task } from "../api/types";
import { href } from "../app/route";
import { Button } from "../components/Button";
import { openDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { Activity } from "./Activity";
import { doerOf, isBusy, isOpen } from "./standing";
import styles from "./TaskAlerts.module.css";

/** What is happening to the task, or holds it up. The log shows the agent's side of that itself. */
export function TaskAlerts({ task, besideLog }: { task: Task; besideLog: boolean }) {
  if (!isOpen(task)) return null;
  return (
    <div className={styles.alerts}>
      {!besideLog && isBusy(task) && task.run.permissions.length === 0 && (
        <a className={styles.working} href={href.task(task, "log")} title="Watch the agent  2">
          <p>
            <b>{doerOf(task)}</b> is working
          </p>
          <Activity run={task.run} />
        </a>
      )}
      {!besideLog &&
        task.run.permissions.map((permission) => (
          <PermissionRequest key={permission.id} task={task} permission={permission} />
        ))}
      {task.status === "in_progress" && !doerOf(task) && <OwnWork task={task} />}
      <ProblemNote error={task.run.problem} />
      {task.mergeProblem && <MergeProblem task={task} problem={task.mergeProblem} />}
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

function MergeProblem({ task, problem }: { task: Task; problem: Problem }) {
  const performing = usePerform(task);
  const sendBack = () => performing.mutate({ commands: [sendBackForConflict(task, problem)] });
  return (
    <ProblemNote error={problem}>
      {problem.code === "merge_conflict" && (
        <Button size="small" busy={performing.isPending} onClick={sendBack}>
          Send it back
        </Button>
      )}
    </ProblemNote>
  );
}
