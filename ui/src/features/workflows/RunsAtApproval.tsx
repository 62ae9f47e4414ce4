import type { Task } from "../../api/types";
import { useLatestRuns, usePlacedFindings } from "../../api/workflows";
import { withCode } from "../../kit/ProblemText";
import { Summary } from "../../widgets/Summary";
import { placeName } from "../../widgets/threads/Quote";
import { placedKey, runStatusOf } from "../../widgets/workflows/status";

/** For the Approve dialog: lists missing passes, runs that didn't pass cleanly, and unfixed findings. */
export function RunsAtApproval({ task }: { task: Task }) {
  const runs = [...useLatestRuns(task).values()].filter((run) => runStatusOf(run).tone !== "good");
  const risks = usePlacedFindings(task).filter(({ finding }) => finding.isRisk);
  return (
    <>
      <Summary
        title="Approval waits for a pass on these files"
        items={task.owedWorkflows.map((name) => ({ id: name, place: name }))}
      />
      <Summary
        title="Not a clean pass"
        items={runs.map((run) => ({
          id: run.id,
          place: run.workflow,
          remark: `${runStatusOf(run).title}. ${run.stale ? "The files have changed since." : run.reason}`,
        }))}
      />
      <Summary
        title="Findings that are not fixed"
        items={risks.map((placed) => ({
          id: placedKey(placed),
          place: placeName(placed.file ?? placed.finding.file, placed.line, null),
          remark: (
            <>
              Finding {placed.finding.id}, {placed.finding.severity}: {withCode(placed.finding.issue)}
            </>
          ),
        }))}
      />
    </>
  );
}
