import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import type { TargetFailure, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { href, navigate } from "../../state/route";
import { openJob } from "../../widgets/jobs/JobDialog";

export const fixLabel = (task: Task) => `Add a task to fix ${task.target}`;

/** Adds the task that fixes the target, and opens it. */
export const useTargetFix = (task: Task) =>
  useMutation({ mutationFn: () => api.addTargetFix(task), onSuccess: (fix) => navigate(href.task(fix)) });

/** Says which failed checks fail on the target too, and offers the way on. */
export function TargetFailures({ task }: { task: Task }) {
  const fixing = useTargetFix(task);
  const failures = task.targetFailures;
  if (failures.length === 0) return null;

  const needsFix = failures.some(({ fix, targetHasMoved }) => fix === null && !targetHasMoved);
  const offers = (
    <>
      {needsFix && (
        <Button size="small" busy={fixing.isPending} onClick={() => fixing.mutate()}>
          {fixLabel(task)}
        </Button>
      )}
      {failures.map(({ check, job }) => (
        <Button key={check} size="small" onClick={() => openJob({ targetOf: task.project }, job)}>
          {failures.length === 1 ? "Output" : check} on {task.target}
        </Button>
      ))}
    </>
  );
  return (
    <Caution offers={offers}>
      {failures.map((failure) => (
        <Failure key={failure.check} task={task} failure={failure} />
      ))}
    </Caution>
  );
}

function Failure({ task, failure: { check, targetHasMoved, fix } }: { task: Task; failure: TargetFailure }) {
  return (
    <p>
      <b>{check}</b> {targetHasMoved ? "failed" : "fails"} on <code>{task.target}</code> too, so no agent is
      woken for it. {targetHasMoved && "That branch has moved since. "}
      {fix !== null && (
        <>
          <a href={href.task({ project: task.project, id: fix })}>#{fix}</a> is to fix it.
        </>
      )}
    </p>
  );
}
