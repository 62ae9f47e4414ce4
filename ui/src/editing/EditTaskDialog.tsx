import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AssigneeFields, assigneeOf } from "../agents/AssigneeFields";
import { api } from "../api/client";
import type { Task, TaskEdit } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { BlockersField, WordingFields } from "./TaskFields";

export function EditTaskDialog({ task }: { task: Task }) {
  // Only what was touched is sent, so an agent's edit to another field meanwhile is kept.
  const [edit, setEdit] = useState<TaskEdit>({});
  const change = (fields: TaskEdit) => setEdit({ ...edit, ...fields });
  const edited = { ...task, ...edit };
  const saving = useMutation({
    mutationFn: () => api.editTask(task, edit),
    onSuccess: closeDialog,
    meta: { showsError: true },
  });

  return (
    <Dialog
      wide
      title={`Edit #${task.id}`}
      onClose={closeDialog}
      onSubmit={saving.mutate}
      footer={
        <SubmitButtons
          busy={saving.isPending}
          disabled={!edited.title.trim() || Object.keys(edit).length === 0}
        >
          Save
        </SubmitButtons>
      }
    >
      <WordingFields
        title={edited.title}
        description={edited.description}
        onTitle={(title) => change({ title })}
        onDescription={(description) => change({ description })}
      />
      <AssigneeFields project={task.project} value={assigneeOf(edited)} onChange={change} />
      <BlockersField
        project={task.project}
        self={task.id}
        value={edited.blockedBy}
        onChange={(blockedBy) => change({ blockedBy })}
      />
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}
