import { useMutation } from "@tanstack/react-query";
import { invoke } from "@tauri-apps/api/core";
import { Button } from "./Button";
import { ProblemNote } from "./ProblemText";

/** Restores through the window's native side, because the engine doesn't start with a damaged database. */
export function RestoreBackup() {
  const restoring = useMutation({
    mutationFn: () => invoke("restore_backup"),
    onSuccess: () => location.reload(),
    meta: { showsError: true },
  });
  return (
    <div>
      <Button busy={restoring.isPending || restoring.isSuccess} onClick={() => restoring.mutate()}>
        Restore the newest backup
      </Button>
      <ProblemNote error={restoring.error} />
    </div>
  );
}
