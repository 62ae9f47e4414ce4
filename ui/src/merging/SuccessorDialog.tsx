import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import { useDraft } from "../api/drafts";
import type { Task } from "../api/types";
import { href, navigate } from "../app/route";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, useCloseIfOpen } from "../components/dialogs";
import { Field, Input, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";

/** A new task that builds on a merged one, or takes it back. */
export function SuccessorDialog({ task, revert }: { task: Task; revert: boolean }) {
  const verb = revert ? "Revert" : "Follow up";
  const [title, setTitle] = useState(`${verb}: ${task.title}`);
  const [description, setDescription] = useDraft(task, revert ? "task:revert" : "task:successor");
  const closeIfOpen = useCloseIfOpen();
  const adding = useMutation({
    mutationFn: () => api.addSuccessor(task, { revert, title, description }),
    onSuccess(added) {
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
        {(id) => <Input id={id} value={title} onChange={(event) => setTitle(event.target.value)} />}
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
