import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import { useRemote } from "../../api/queries";
import type { ProjectId } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { plural } from "../../lib/format";
import { showNotice, showProblem } from "../../lib/toast";
import { closeDialog, openDialog, useCloseIfOpen } from "../../state/dialogs";

export const openReplay = (project: ProjectId) => openDialog(<ReplayDialog project={project} />);

/** What Sync offers when the target has unpushed merges, and its upstream has moved too. */
function ReplayDialog({ project }: { project: ProjectId }) {
  const remote = useRemote(project).data;
  const closeIfOpen = useCloseIfOpen();
  const replaying = useMutation({
    mutationFn: () => api.exchange(project, "replay"),
    onSuccess(after) {
      queryClient.setQueryData(keys.remote(project), after);
      closeIfOpen();
      showNotice(`Replayed ${after.branch} on ${after.remote}. It can be pushed now.`);
    },
    // The checks may outlast the dialog, so a failure is a toast.
    onError(error) {
      closeIfOpen();
      showProblem(error);
    },
  });
  if (!remote) return null;

  return (
    <Dialog
      title={`Replay ${remote.branch} on ${remote.remote}`}
      onClose={closeDialog}
      onSubmit={replaying.mutate}
      footer={
        <SubmitButtons busy={replaying.isPending} autoFocus>
          Replay
        </SubmitButtons>
      }
    >
      <p>
        {remote.remote} has {plural(remote.behind, "commit")} that your <code>{remote.branch}</code> lacks,
        and you have not pushed {remote.replayable.map((id) => `#${id}`).join(", ")}.
      </p>
      <p>
        Muster makes every unpushed commit again on top, your own too, and runs the checks on the result.{" "}
        <code>{remote.branch}</code> moves only if they pass. Nothing is pushed.
      </p>
    </Dialog>
  );
}
