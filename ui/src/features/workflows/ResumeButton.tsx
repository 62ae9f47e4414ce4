import type { RunGlance, Task } from "../../api/types";
import { useRunCommand } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { openRaiseBudget, RAISE_BUDGET } from "../../widgets/budget/RaiseBudget";
import { isOpen } from "../../widgets/task/status";
import { canResume } from "../../widgets/workflows/status";

type Props = { task: Task; glance: RunGlance; size?: "small" };

/** Has a run go on from where it was cut short. It shows only for a run that can. */
export function ResumeButton({ task, glance, size }: Props) {
  const resuming = useRunCommand({ project: task.project, id: glance.id });
  if (!canResume(glance) || !isOpen(task) || task.workflow?.id !== glance.id) return null;
  return glance.cause === "overBudget" ? (
    <Button size={size} onClick={() => openRaiseBudget({ project: task.project, task: task.id })}>
      {RAISE_BUDGET}
    </Button>
  ) : (
    <Button size={size} busy={resuming.isPending} onClick={() => resuming.mutate({ action: "resume" })}>
      Resume
    </Button>
  );
}
