import { useMutation } from "@tanstack/react-query";
import { api, PERSON } from "../../api/client";
import { useTask } from "../../api/queries";
import type { Task } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { plural } from "../../lib/format";
import { closeDialog } from "../../state/dialogs";
import { type Job, useDialogJob } from "../../state/perform";
import { Summary, threadItem } from "../../widgets/Summary";
import { openThreads } from "../../widgets/task/status";

/** Resolves only the threads that it shows, and then sends `rest`, which starts with the merge. */
export function OpenThreadsDialog({ task, rest }: { task: Task; rest: Job }) {
  const detail = useTask(task);
  const threads = detail.data ? openThreads(detail.data).filter(({ author }) => author === PERSON) : [];
  const { submit, busy, error } = useDialogJob(task);
  const resolving = useMutation({
    mutationFn: () => Promise.all(threads.map(({ id }) => api.resolve(task, id, true))),
    onSuccess: () => submit(rest),
    meta: { showsError: true },
  });

  return (
    <Dialog
      title={`Resolve your threads and merge #${task.id}?`}
      onClose={closeDialog}
      onSubmit={() => resolving.mutate()}
      isLoading={detail.isPending}
      footer={
        <SubmitButtons busy={busy || resolving.isPending} disabled={!detail.data}>
          Resolve and merge
        </SubmitButtons>
      }
    >
      <Summary title={`You have ${plural(threads.length, "open thread")}`} items={threads.map(threadItem)} />
      <p>If one still needs work, cancel and request changes.</p>
      <ProblemNote error={resolving.error ?? error ?? detail.error} />
    </Dialog>
  );
}
