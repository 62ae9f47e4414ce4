import { type ReactNode, useMemo } from "react";
import type { TaskRef } from "../api/client";
import type { Job } from "../api/types";
import { Dim } from "../components/Dim";
import { PanelRow } from "../components/SidePanel";
import { capitalised } from "../components/wording";
import { Elapsed } from "./Elapsed";
import { openJob } from "./JobDialog";
import styles from "./Jobs.module.css";
import { Mark } from "./Mark";
import { lastLines } from "./output";
import { useOutput } from "./useOutput";

type Props = {
  task: TaskRef;
  job: Job;
  /** How many of its last lines show while it runs, and after it fails. */
  lines?: number;
  /** In place of how long it took. */
  standing?: ReactNode;
};

/** A click on its name opens all of its output. */
export function JobRow({ task, job, lines = 4, standing }: Props) {
  return (
    <div className={styles.job}>
      <PanelRow standing={standing ?? <Elapsed job={job} />}>
        <Mark state={job.kind === "run" && job.state === "running" ? "serving" : job.state} />
        <button
          type="button"
          className={styles.name}
          title={`Show the output of ${job.command}`}
          onClick={() => openJob(task, job)}
        >
          {job.name}
        </button>
        {job.kind === "hook" && <Dim>hook</Dim>}
      </PanelRow>
      {job.detail && <p className={styles.detail}>{capitalised(job.detail)}</p>}
      {(job.state === "running" || job.state === "failed") && <Tail task={task} job={job} lines={lines} />}
    </div>
  );
}

function Tail({ task, job, lines }: { task: TaskRef; job: Job; lines: number }) {
  const text = useOutput(task, job.id).data?.text ?? "";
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
      onClick={() => openJob(task, job)}
    >
      <pre>{tail}</pre>
    </button>
  );
}
