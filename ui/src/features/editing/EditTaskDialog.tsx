import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useTask } from "../../api/queries";
import type { Task, TaskEdit } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { FieldRow } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { closeDialog, useCloseIfOpen } from "../../state/dialogs";
import { useForm } from "../../state/forms";
import { AssigneeFields } from "../../widgets/agents/AssigneeFields";
import { useAssigneeOf } from "../../widgets/agents/assignee";
import { useFiles } from "../../widgets/attachments/useFiles";
import { Clashes } from "../../widgets/Clashes";
import { isUnpicked } from "../../widgets/task/attempts";
import { BuildOnField } from "./BuildOnField";
import { LabelsField } from "./LabelsField";
import { BlockersField, TargetField, TitleAndDescription } from "./TaskFields";

export function EditTaskDialog({ task: opened }: { task: Task }) {
  const task: Task = useTask(opened).data ?? opened;
  const { title, description, labels, blockedBy, target, on } = task;
  const form = useForm(`form.editTask.${task.uuid}`, {
    title,
    description,
    labels,
    blockedBy,
    target,
    on,
    ...useAssigneeOf(task),
  });
  const { values: edited, edits, edit: change } = form;
  const files = useFiles(`editTask.${task.uuid}`);
  const draft = {
    isEdited: form.isEdited || files.chosen.length > 0,
    discard() {
      form.discard();
      files.clear();
    },
  };

  // Only what was edited is sent, so an agent's edit to another field meanwhile is kept.
  const edit: TaskEdit = {
    // Another agent starts with no model or effort, so they are named again.
    ...(edits.agent && { model: edited.model, effort: edited.effort }),
    // The task may have named its old owner's runner itself, which looks the same as naming none.
    ...(edits.owner !== undefined && { runner: edited.runner }),
    ...edits,
    ...(edits.on === null && { unstack: true }),
    before: form.before("title", "description", "labels", "blockedBy", "target"),
  };
  const closeIfOpen = useCloseIfOpen();
  const saving = useMutation({
    mutationFn: () => files.send(task, async () => (form.isEdited ? api.editTask(task, edit) : task)),
    onSuccess() {
      form.discard();
      closeIfOpen();
    },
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
          draft={draft}
          disabled={!edited.title.trim() || !draft.isEdited || form.clashes.length > 0}
        >
          Save
        </SubmitButtons>
      }
    >
      <Clashes form={form} />
      <TitleAndDescription
        title={edited.title}
        description={edited.description}
        files={files}
        onTitle={(title) => change({ title })}
        onDescription={(description) => change({ description })}
      />
      <AssigneeFields project={task.project} value={edited} onChange={change} />
      <FieldRow>
        <BlockersField
          project={task.project}
          self={task.id}
          value={edited.blockedBy}
          onChange={(blockedBy) => change({ blockedBy })}
        />
        <TargetField project={task.project} value={edited.target} onChange={(target) => change({ target })} />
      </FieldRow>
      <FieldRow>
        <LabelsField project={task.project} value={edited.labels} onChange={(labels) => change({ labels })} />
        {!isUnpicked(task) && (
          <BuildOnField
            project={task.project}
            self={task.id}
            value={edited.on}
            onChange={(on) => change({ on })}
          />
        )}
      </FieldRow>
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}
