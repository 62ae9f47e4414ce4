import { useLayoutEffect, useMemo, useRef, useState } from "react";
import type { TaskRef } from "../../api/client";
import { useCommand, useJobs } from "../../api/queries";
import { useStopTargetCheck, useTargetCheck } from "../../api/targetCheck";
import type { Job, JobOutput, Place, ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { PanelRow } from "../../kit/SidePanel";
import { Unavailable } from "../../kit/States";
import { copyText } from "../../lib/clipboard";
import { closeDialog, openDialog } from "../../state/dialogs";
import { Elapsed } from "./Elapsed";
import { FailedTests } from "./FailedTests";
import styles from "./Jobs.module.css";
import { lastLines } from "./output";
import type { JobOwner } from "./owner";
import { StatusIcon } from "./StatusIcon";
import { useOutput } from "./useOutput";

const PLACES: Record<Place, string> = {
  worktree: "in the task's worktree",
  checks: "on a copy of the task's files",
  merge: "on the merge candidate",
};

/** Only this many lines are shown at first, because more are slow to lay out again for each new line. */
const LINES_AT_FIRST = 2000;
const AT_END_PX = 24;

export const openJob = (owner: JobOwner, job: Job) =>
  openDialog(
    "targetOf" in owner ? (
      <TargetJobDialog project={owner.targetOf} opened={job} />
    ) : (
      <TaskJobDialog task={owner} opened={job} />
    ),
  );

function TaskJobDialog({ task, opened }: { task: TaskRef; opened: Job }) {
  const isSame = ({ name, kind, place }: Job) =>
    name === opened.name && kind === opened.kind && place === opened.place;
  const job = useJobs(task).data?.find(isSame) ?? opened;
  const stopping = useCommand(task);
  const stop = () => stopping.mutate({ action: "stopJob", job: job.id });
  return (
    <JobDialog owner={task} job={job} place={PLACES[job.place]} stop={stop} isStopping={stopping.isPending} />
  );
}

function TargetJobDialog({ project, opened }: { project: ProjectId; opened: Job }) {
  // A job that ran for a task's failure may be newer than the person's own check of the target.
  const isSame = ({ id, name, kind }: Job) => id >= opened.id && name === opened.name && kind === opened.kind;
  const job = useTargetCheck(project).data?.jobs.find(isSame) ?? opened;
  const stopping = useStopTargetCheck(project);
  return (
    <JobDialog
      owner={{ targetOf: project }}
      job={job}
      place="on a copy of the target"
      stop={() => stopping.mutate()}
      isStopping={stopping.isPending}
    />
  );
}

type Props = { owner: JobOwner; job: Job; place: string; stop: () => void; isStopping: boolean };

function JobDialog({ owner, job, place, stop, isStopping }: Props) {
  const output = useOutput(owner, job.id);
  return (
    <Dialog
      title={`${job.name}, ${place}`}
      onClose={closeDialog}
      wide
      footer={
        <>
          <Button
            variant="quiet"
            disabled={!output.data?.text}
            onClick={() => copyText(output.data?.text ?? "", "the output")}
          >
            Copy the output
          </Button>
          {job.state === "running" && (
            <Button busy={isStopping} onClick={stop}>
              Stop
            </Button>
          )}
        </>
      }
    >
      <PanelRow
        status={
          <>
            {job.detail && `${job.detail} · `}
            <Elapsed job={job} />
          </>
        }
      >
        <StatusIcon state={job.state} />
        <code title={job.command}>{job.command}</code>
      </PanelRow>
      <FailedTests job={job} />
      {output.data ? <Output output={output.data} /> : <Unavailable query={output} />}
    </Dialog>
  );
}

/** A job's output. It stays scrolled to the end until the reader scrolls away. */
function Output({ output: { text, start } }: { output: JobOutput }) {
  const [count, setCount] = useState(LINES_AT_FIRST);
  const { lines, hasMore } = useMemo(() => lastLines(text, count), [text, count]);
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && text) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [text]);

  return (
    <section
      ref={scroller}
      className={styles.output}
      aria-label="Output"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: only with the focus in it can keys scroll it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < AT_END_PX;
      }}
    >
      {hasMore && (
        <Button size="small" onClick={() => setCount(Number.POSITIVE_INFINITY)}>
          Show earlier
        </Button>
      )}
      {!hasMore && start > 0 && <Dim>What it printed before this was not kept.</Dim>}
      {text ? <pre>{lines.join("\n")}</pre> : <Dim>No output.</Dim>}
    </section>
  );
}
