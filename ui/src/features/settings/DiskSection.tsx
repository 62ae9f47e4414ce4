import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { DiskUse, ProjectId, Reclaimable } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { Unavailable } from "../../kit/States";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { byteSize, someOf } from "../../lib/format";
import { closeDialog, openDialog } from "../../state/dialogs";
import { Section } from "./Section";
import styles from "./Settings.module.css";

const useReclaim = (project: ProjectId, what: Reclaimable) =>
  useMutation({
    mutationFn: () => api.reclaim(project, what),
    onSuccess: (use) => queryClient.setQueryData(keys.disk(project), use),
    meta: { showsError: true },
  });

export function DiskSection({ project }: { project: ProjectId }) {
  const disk = useQuery({ queryKey: keys.disk(project), queryFn: () => api.disk(project), gcTime: 0 });
  const clearing = useReclaim(project, "checks");
  const removingSpare = useReclaim(project, "spare");
  const use = disk.data;
  return (
    <Section title="Disk" about="What this project takes in Muster's data folder.">
      {use ? (
        <div className={styles.disk}>
          <p>
            Tasks' worktrees <Dim>Each goes when its task ends.</Dim>
          </p>
          <span>{byteSize(use.worktrees)}</span>
          <span />
          {use.spare > 0 && (
            <>
              <p>
                Spare worktree <Dim>It is ready for the next task.</Dim>
              </p>
              <span>{byteSize(use.spare)}</span>
              <Button size="small" busy={removingSpare.isPending} onClick={() => removingSpare.mutate()}>
                Remove
              </Button>
            </>
          )}
          <p>
            Warm builds and caches <Dim>Without them, the next checks start cold.</Dim>
          </p>
          <span>{byteSize(use.checks)}</span>
          <Button
            size="small"
            disabled={use.checks === 0}
            busy={clearing.isPending}
            onClick={() => clearing.mutate()}
          >
            Clear
          </Button>
          <p>
            Trash <Dim>Files of removed worktrees that no revision holds.</Dim>
          </p>
          <span>{byteSize(use.trash)}</span>
          <Button
            size="small"
            disabled={use.trash === 0}
            onClick={() => openDialog(<EmptyTrashDialog project={project} use={use} />)}
          >
            Empty…
          </Button>
          <p>
            Logs <Dim>A task's logs go 90 days after it is merged.</Dim>
          </p>
          <span>{byteSize(use.logs)}</span>
          <span />
        </div>
      ) : (
        <Unavailable query={disk} />
      )}
      <ProblemNote error={clearing.error ?? removingSpare.error} />
    </Section>
  );
}

function EmptyTrashDialog({ project, use }: { project: ProjectId; use: DiskUse }) {
  const emptying = useReclaim(project, "trash");
  return (
    <Dialog
      title="Empty the trash?"
      onClose={closeDialog}
      onSubmit={() => emptying.mutate(undefined, { onSuccess: closeDialog })}
      footer={<SubmitButtons busy={emptying.isPending}>Empty the trash</SubmitButtons>}
    >
      <p>This deletes {byteSize(use.trash)} of files that no revision holds. They can't be brought back.</p>
      {use.restorable && (
        <>
          <p>These tasks could then be restored or reopened only without some of their files:</p>
          <ul className={styles.trashed}>
            {use.restorable.map(({ id, title, files }) => (
              <li key={id}>
                #{id} {title} <Dim>{someOf(files)}</Dim>
              </li>
            ))}
          </ul>
        </>
      )}
      <ProblemNote error={emptying.error} />
    </Dialog>
  );
}
