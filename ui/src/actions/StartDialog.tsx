import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import { runCommand } from "../api/queries";
import type { Task } from "../api/types";
import { canAttempt, openAttemptsDialog } from "../features/attempts/AttemptsDialog";
import { WouldStartBehind } from "../features/merging/BehindRemote";
import { Button } from "../kit/Button";
import { ButtonRow } from "../kit/ButtonRow";
import { Dialog } from "../kit/Dialog";
import { Dim } from "../kit/Dim";
import { ProblemNote } from "../kit/ProblemText";
import { SubmitButtons } from "../kit/SubmitButtons";
import { closeDialog, useCloseIfOpen } from "../state/dialogs";
import { useForm } from "../state/forms";
import { AssigneeFields, useAgentChoices, useAssigneesLoading } from "../widgets/agents/AssigneeFields";
import { type Assignee, useAssigneeOf } from "../widgets/agents/assignee";

import { assigneeNameOf } from "../widgets/task/status";

export function StartDialog({ task, done }: { task: Task; done?: (task: Task) => void }) {
  const ready = useAgentChoices(task.project).find((agent) => agent.installed);
  const isLoading = useAssigneesLoading(task.project);
  const form = useForm<{ chosen: Partial<Assignee> }>(`form.start.${task.uuid}`, { chosen: {} });
  const { chosen } = form.values;
  const edit = assigneeNameOf(task) ? { ...chosen } : { agent: ready?.name ?? "", ...chosen };
  const assignee = { ...useAssigneeOf(task), ...edit };
  const manual = !assignee.owner && !assignee.agent;

  const closeIfOpen = useCloseIfOpen();
  const starting = useMutation({
    mutationFn: async () => {
      const edited = Object.keys(edit).length > 0 ? await api.editTask(task, edit) : task;
      // A task that lacked only an owner goes on by itself, when its blockers allow.
      if (edited.startsItself && !task.startsItself) return edited;
      return runCommand(task, { action: "start", manual });
    },
    onSuccess(started) {
      form.discard();
      if (closeIfOpen()) done?.(started);
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      wide
      title={`Start #${task.id}`}
      onClose={closeDialog}
      onSubmit={starting.mutate}
      isLoading={isLoading}
      footer={
        <SubmitButtons draft={form} busy={starting.isPending}>
          Start
        </SubmitButtons>
      }
    >
      <AssigneeFields
        project={task.project}
        value={assignee}
        onChange={(fields) => form.edit({ chosen: { ...chosen, ...fields } })}
      />
      {manual && <Dim>You get the task's worktree to edit, and no agent runs.</Dim>}
      {canAttempt(task) && (
        <ButtonRow>
          <Button variant="quiet" size="small" onClick={() => openAttemptsDialog(task, assignee)}>
            Try several agents…
          </Button>
        </ButtonRow>
      )}
      <WouldStartBehind task={task} />
      <ProblemNote error={starting.error} />
    </Dialog>
  );
}
