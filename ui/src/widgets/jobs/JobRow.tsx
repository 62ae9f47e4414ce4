import { type ReactNode, useMemo } from "react";
import type { Job } from "../../api/types";
import { Dim } from "../../kit/Dim";
import { PanelRow } from "../../kit/SidePanel";
import { capitalised } from "../../lib/format";
import { Elapsed } from "./Elapsed";
import { FailedTestNames } from "./FailedTests";
import { openJob } from "./JobDialog";
import styles from "./Jobs.module.css";
import { lastLines } from "./output";
import type { JobOwner } from "./owner";
import { StatusIcon } from "./StatusIcon";
import { useOutput } from "./useOutput";

type Props = {
  owner: JobOwner;
  job: Job;
  /** How many of its last lines show while it runs, and after it fails. */
  lines?: number;
  /** Shown instead of how long the job took. */
  status?: ReactNode;
};

/** A click on its name opens all of its output. */
export function JobRow({ owner, job, lines = 4, status }: Props) {
  return (
    <div className={styles.job}>
      <PanelRow status={status ?? (job.state === "skipped" ? "skipped" : <Elapsed job={job} />)}>
        <StatusIcon state={job.kind === "run" && job.state === "running" ? "serving" : job.state} />
        <button
          type="button"
          className={styles.name}
          title={`Show the output of ${job.command}`}
          onClick={() => openJob(owner, job)}
        >
          {job.name}
        </button>
        {job.kind === "hook" && <Dim>hook</Dim>}
      </PanelRow>
      {job.detail && <p className={styles.detail}>{capitalised(job.detail)}</p>}
      <FailedTestNames job={job} />
      {(job.state === "running" || job.state === "failed") && <Tail owner={owner} job={job} lines={lines} />}
    </div>
  );
}

function Tail({ owner, job, lines }: { owner: JobOwner; job: Job; lines: number }) {
  const text = useOutput(owner, job.id).data?.text ?? "";
  const tail = useMemo(
    () =>
      lastLines(text, lines)
        .lines.map((line) => line.slice(0, 300))
        .join("\n"),
    [text, lines],
  );
  if (!tail) return null;
  return (
    <button
      type="button"
      className={styles.tail}
      tabIndex={-1}
      title="Show all of it"
      onClick={() => openJob(owner, job)}
    >
      <pre>{tail}</pre>
    </button>
  );
}
