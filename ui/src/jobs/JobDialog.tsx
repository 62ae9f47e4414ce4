import { useLayoutEffect, useMemo, useRef, useState } from "react";
import type { TaskRef } from "../api/client";
import { useCommand, useJobs } from "../api/queries";
import type { Job, JobOutput, Place } from "../api/types";
import { Button } from "../components/Button";
import { copyText } from "../components/clipboard";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { PanelRow } from "../components/SidePanel";
import { Unavailable } from "../components/States";
import { Elapsed } from "./Elapsed";
import styles from "./Jobs.module.css";
import { Mark } from "./Mark";
import { lastLines } from "./output";
import { useOutput } from "./useOutput";

const PLACES: Record<Place, string> = {
  worktree: "in the task's worktree",
  checks: "on a copy of the task's files",
  merge: "on the merge candidate",
};

/** More than this is slow to lay out again at each new line. */
const LINES_AT_FIRST = 2000;
const AT_END_PX = 24;

export const openJob = (task: TaskRef, job: Job) => openDialog(<JobDialog task={task} opened={job} />);

function JobDialog({ task, opened }: { task: TaskRef; opened: Job }) {
  const isSame = ({ name, kind, place }: Job) =>
    name === opened.name && kind === opened.kind && place === opened.place;
  const job = useJobs(task).data?.find(isSame) ?? opened;
  const output = useOutput(task, job.id);
  const stopping = useCommand(task);
  return (
    <Dialog
      title={`${job.name}, ${PLACES[job.place]}`}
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
            <Button
              busy={stopping.isPending}
              onClick={() => stopping.mutate({ action: "stopJob", job: job.id })}
            >
              Stop
            </Button>
          )}
        </>
      }
    >
      <PanelRow
        standing={
          <>
            {job.detail && `${job.detail} · `}
            <Elapsed job={job} />
          </>
        }
      >
        <Mark state={job.state} />
        <code title={job.command}>{job.command}</code>
      </PanelRow>
      {output.data ? <Output output={output.data} /> : <Unavailable query={output} />}
    </Dialog>
  );
}

/** Follows its end until the reader scrolls away. */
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
