import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import type { Task } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Field, Input, TextArea } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { closeDialog, useCloseIfOpen } from "../../state/dialogs";
import { useDraft } from "../../state/drafts";
import { useForm } from "../../state/forms";
import { href, navigate } from "../../state/route";

/** Creates a task that follows up on a merged one, or reverts it. */
export function SuccessorDialog({ task, revert }: { task: Task; revert: boolean }) {
  const verb = revert ? "Revert" : "Follow up";
  const form = useForm(`form.${revert ? "revert" : "successor"}.${task.uuid}`, {
    title: `${verb}: ${task.title}`,
  });
  const { title } = form.values;
  const [description, setDescription] = useDraft(task, revert ? "task:revert" : "task:successor");
  const closeIfOpen = useCloseIfOpen();
  const adding = useMutation({
    mutationFn: () => api.addSuccessor(task, { revert, title, description }),
    onSuccess(added) {
      form.discard();
      setDescription("");
      if (closeIfOpen()) navigate(href.task(added));
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      title={`${verb} #${task.id}`}
      onClose={closeDialog}
      onSubmit={adding.mutate}
      footer={<SubmitButtons busy={adding.isPending}>Create task</SubmitButtons>}
    >
      <Field label="Title">
        {(id) => (
          <Input id={id} value={title} onChange={(event) => form.edit({ title: event.target.value })} />
        )}
      </Field>
      <Field label={revert ? "Why" : "What is left to do"}>
        {(id) => (
          <TextArea
            id={id}
            rows={4}
            value={description}
            onChange={(event) => setDescription(event.target.value)}
          />
        )}
      </Field>
      <Dim>
        {revert
          ? `The new task's diff takes the merge back. ${task.target} changes only when you merge that.`
          : "The new task has the same owner and target."}
      </Dim>
      <ProblemNote error={adding.error} />
    </Dialog>
  );
}
