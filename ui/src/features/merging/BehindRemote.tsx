import { useRemote } from "../../api/queries";
import type { ProjectId, Remote, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { plural } from "../../lib/format";
import { useSyncOrPush } from "./RemoteStatus";
import { openUpdate, updateLabel } from "./UpdateDialog";

/** Whether the task has not started yet, and its target is behind the remote. */
export const wouldStartBehind = (task: Task, remote: Remote | null | undefined) =>
  task.revision === null && remote?.branch === task.target && remote.behind > 0;

export function WouldStartBehind({ task }: { task: Task }) {
  const lag = useRemote(task.project).data;
  if (!lag || !wouldStartBehind(task, lag)) return null;
  return (
    <Caution offers={<SyncButton project={task.project} />}>
      <code>{lag.branch}</code> is {plural(lag.behind, "commit")} behind {lag.remote}. Sync first, or the task
      starts on older code.
    </Caution>
  );
}

/**
 * Warns that the task started on old code. Catching up takes two steps: sync the target, then update the task
 * from it.
 */
export function StartedBehind({ task }: { task: Task }) {
  if (!task.startedBehind) return null;
  const { commits, upstream } = task.startedBehind;
  const offers = (
    <>
      <SyncButton project={task.project} />
      <Button size="small" disabled={!task.behind} onClick={() => openUpdate(task)}>
        {updateLabel(task)}
      </Button>
    </>
  );
  return (
    <Caution offers={offers}>
      This task started {plural(commits, "commit")} behind <code>{upstream}</code>. To catch up, sync and then
      update it.
    </Caution>
  );
}

function SyncButton({ project }: { project: ProjectId }) {
  const syncing = useSyncOrPush(project);
  return (
    <Button size="small" busy={syncing.isPending} onClick={() => syncing.mutate("sync")}>
      Sync
    </Button>
  );
}
