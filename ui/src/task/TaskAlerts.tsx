import { PermissionRequest } from "../actions/PermissionRequest";
import { usePerform } from "../actions/perform";
import { sendBackForConflict } from "../actions/remedies";
import type { Problem, Task } from "../api/types";
import { Button } from "../components/Button";
import { ProblemNote } from "../components/ProblemText";
import { isOpen } from "./standing";
import styles from "./TaskAlerts.module.css";

/** What holds the task up. The log shows requests for permission itself. */
export function TaskAlerts({ task, besideLog }: { task: Task; besideLog: boolean }) {
  if (!isOpen(task)) return null;
  return (
    <div className={styles.alerts}>
      {!besideLog &&
        task.run.permissions.map((permission) => (
          <PermissionRequest key={permission.id} task={task} permission={permission} />
        ))}
      <ProblemNote error={task.run.problem} />
      {task.mergeProblem && <MergeProblem task={task} problem={task.mergeProblem} />}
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
