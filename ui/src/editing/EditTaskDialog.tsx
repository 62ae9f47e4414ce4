import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AssigneeFields } from "../agents/AssigneeFields";
import { assigneeOf, saveTask } from "../agents/assignee";
import type { Task, TaskEdit } from "../api/types";
import { useFiles } from "../attachments/useFiles";
import { Dialog } from "../components/Dialog";
import { closeDialog, useCloseIfOpen } from "../components/dialogs";
import { FieldRow } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { LabelsField } from "./LabelsField";
import { BlockersField, TargetField, WordingFields } from "./TaskFields";

export function EditTaskDialog({ task }: { task: Task }) {
  // Only what was touched is sent, so an agent's edit to another field meanwhile is kept.
  const [edit, setEdit] = useState<TaskEdit>({});
  const change = (fields: TaskEdit) => setEdit({ ...edit, ...fields });
  const edited = { ...task, ...edit };
  const files = useFiles();
  const closeIfOpen = useCloseIfOpen();
  const saving = useMutation({
    mutationFn: () => files.send(task, () => saveTask(task, edit)),
    onSuccess: closeIfOpen,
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
          disabled={!edited.title.trim() || Object.keys(edit).length + files.chosen.length === 0}
        >
          Save
        </SubmitButtons>
      }
    >
      <WordingFields
        title={edited.title}
        description={edited.description}
        files={files}
        onTitle={(title) => change({ title })}
        onDescription={(description) => change({ description })}
      />
      <AssigneeFields project={task.project} value={{ ...assigneeOf(task), ...edit }} onChange={change} />
      <FieldRow>
        <BlockersField
          project={task.project}
          self={task.id}
          value={edited.blockedBy}
          onChange={(blockedBy) => change({ blockedBy })}
        />
        <TargetField project={task.project} value={edited.target} onChange={(target) => change({ target })} />
      </FieldRow>
      <LabelsField project={task.project} initial={task.labels} onChange={(labels) => change({ labels })} />
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}
