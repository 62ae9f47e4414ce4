// Both dialogs follow the evidence as it arrives.

import { useEvidence } from "../../api/evidence";
import { useTask } from "../../api/queries";
import type { HunkId, Task } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Unavailable } from "../../kit/States";
import { closeDialog, openDialog } from "../../state/dialogs";
import styles from "./Evidence.module.css";
import { HunkResults, TestResults } from "./Results";
import { EvidenceSummary } from "./Summary";

export const openEvidence = (task: Task) => openDialog(<OverviewDialog opened={task} />);

export const openHunkEvidence = (task: Task, ids: readonly HunkId[]) =>
  openDialog(<HunksDialog opened={task} ids={new Set(ids)} />);

function useLiveEvidence(opened: Task) {
  const task = useTask(opened).data ?? opened;
  const query = useEvidence(task);
  const evidence = query.data;
  return { task, query, evidence, isStale: Boolean(task.evidence?.stale || evidence?.stale) };
}

function OverviewDialog({ opened }: { opened: Task }) {
  const { task, query, evidence, isStale } = useLiveEvidence(opened);
  const glance = task.evidence;
  return (
    <Dialog
      title={glance ? `Evidence on revision ${glance.revision}` : "Evidence"}
      onClose={closeDialog}
      wide
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the first focus, or a Space would press "Run again". */}
      <p className={styles.intro} tabIndex={0}>
        Each hunk of source is taken out in turn. It is pinned if a test then fails.
      </p>
      {glance ? <EvidenceSummary task={task} glance={glance} /> : <Dim>This task has none.</Dim>}
      {glance && query.isPending && <Unavailable query={query} />}
      {evidence && (
        <>
          <TestResults task={task} isStale={isStale} tests={evidence.tests} hollow={evidence.hollow} />
          <HunkResults
            task={task}
            isStale={isStale}
            title="Hunks of source"
            hunks={evidence.hunks.filter(({ verdict }) => verdict !== "skipped")}
          />
        </>
      )}
    </Dialog>
  );
}

function HunksDialog({ opened, ids }: { opened: Task; ids: ReadonlySet<HunkId> }) {
  const { task, query, evidence, isStale } = useLiveEvidence(opened);
  const hunks = evidence?.hunks.filter(({ id }) => ids.has(id)) ?? [];
  const tests = evidence?.tests.filter((test) => hunks.some(({ path }) => path === test.path)) ?? [];
  return (
    <Dialog title={`Evidence for ${ids.size > 1 ? "these hunks" : "this hunk"}`} onClose={closeDialog} wide>
      {task.evidence && !evidence && <Unavailable query={query} />}
      {isStale && <Dim>The files have changed since revision {evidence?.revision}, which this is about.</Dim>}
      {(evidence || !task.evidence) && hunks.length === 0 && (
        <Dim>No experiment has covered this change.</Dim>
      )}
      <HunkResults task={task} isStale={isStale} hunks={hunks} opensFirst />
      <TestResults task={task} isStale={isStale} tests={tests} hollow={evidence?.hollow ?? false} />
    </Dialog>
  );
}
