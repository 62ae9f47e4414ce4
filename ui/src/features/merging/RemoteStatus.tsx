import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import { useRemote } from "../../api/queries";
import type { ProjectId, Remote } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { toProblem } from "../../lib/problem";
import { showNotice, showProblem } from "../../lib/toast";
import { openReplay } from "./ReplayDialog";

export function useSyncOrPush(project: ProjectId) {
  return useMutation({
    mutationFn: (how: "sync" | "push") => api.exchange(project, how),
    onSuccess(after, how) {
      queryClient.setQueryData(keys.remote(project), after);
      const { branch, remote, pushRemote } = after;
      showNotice(
        how === "push" ? `Pushed ${branch} to ${pushRemote ?? remote}` : `Synced ${branch} with ${remote}`,
      );
    },
    onError(error) {
      if (toProblem(error).code === "replay_needed") openReplay(project);
      else showProblem(error);
    },
  });
}

/** How the target stood to its remote at the last fetch. Only the two buttons use the network. */
export function RemoteStatus({ project }: { project: ProjectId }) {
  const { data } = useRemote(project);
  const exchanging = useSyncOrPush(project);
  if (!data?.remote) return null;

  const control = (how: "sync" | "push") => ({
    variant: "quiet" as const,
    disabled: exchanging.isPending,
    busy: exchanging.isPending && exchanging.variables === how,
    onClick: () => exchanging.mutate(how),
  });
  return (
    <>
      <Dim>{describeRemote(data)}</Dim>
      <Button {...control("sync")} title={`Fetch ${data.remote}, and move ${data.branch} forward`}>
        Sync
      </Button>
      {(data.ahead > 0 || !data.published) && (
        <Button {...control("push")} title={`Push ${data.branch} to ${data.pushRemote ?? data.remote}`}>
          Push
        </Button>
      )}
    </>
  );
}

function describeRemote({ remote, published, ahead, behind }: Remote) {
  if (!published) return `Not on ${remote}`;
  if (ahead > 0)
    return behind > 0 ? `${ahead} ahead, ${behind} behind ${remote}` : `${ahead} ahead of ${remote}`;
  return behind > 0 ? `${behind} behind ${remote}` : `Level with ${remote}`;
}
