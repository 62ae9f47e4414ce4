import { useStopTargetCheck } from "../../api/targetCheck";
import type { ProjectId, TargetCheck } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { PanelRow } from "../../kit/SidePanel";
import { linesWithSigns } from "../../lib/invisible";
import { JobRow } from "../../widgets/jobs/JobRow";
import styles from "../../widgets/jobs/Jobs.module.css";
import { StatusIcon } from "../../widgets/jobs/StatusIcon";
import { isActive } from "../../widgets/jobs/states";

const STATUS_LABELS = {
  queued: "Preparing a worktree of",
  running: "Running on",
  passed: "Passed on",
  failed: "Failed on",
  stopped: "Stopped on",
  untrusted: "Not run on",
  skipped: "Not run on",
};

/** A row for the setup and for each check, with the last lines of whichever is running or has failed. */
export function TargetCheckResult({ project, check }: { project: ProjectId; check: TargetCheck }) {
  const { state, jobs } = check;
  const active = isActive(state);
  const toCome = check.checks.filter(
    (name) => !jobs.some((job) => job.kind === "check" && job.name === name),
  );
  const isUnexplained = state === "failed" && jobs.every((job) => job.state !== "failed");
  return (
    <div className={styles.jobs}>
      <p role="status">
        {STATUS_LABELS[state]} {check.target} <Dim>at {check.commit.slice(0, 7)}</Dim>
      </p>
      {jobs.map((job) => (
        <JobRow key={job.id} owner={{ targetOf: project }} job={job} />
      ))}
      {toCome.map((name) => (
        <PanelRow key={name} status={active ? "queued" : "not run"}>
          <StatusIcon state={active ? "queued" : "none"} />
          <span>{name}</span>
        </PanelRow>
      ))}
      <ProblemNote error={isUnexplained && check.problem} />
      {check.unignored.length > 0 && (
        <Caution>
          <div>
            <p>The setup wrote what git doesn't ignore, so it would be in every task's diff:</p>
            <pre>{linesWithSigns(check.unignored.join("\n"))}</pre>
          </div>
        </Caution>
      )}
    </div>
  );
}

export function StopTargetCheck({ project }: { project: ProjectId }) {
  const stopping = useStopTargetCheck(project);
  return (
    <Button size="small" busy={stopping.isPending} onClick={() => stopping.mutate()}>
      Stop
    </Button>
  );
}
