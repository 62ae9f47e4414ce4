import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Assignee, AssigneeFields, assigneeOf, MYSELF, useAgentChoices } from "../agents/AssigneeFields";
import { api } from "../api/client";
import { runCommand } from "../api/queries";
import type { Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { doerOf } from "../task/standing";

export function StartDialog({ task, done }: { task: Task; done?: (task: Task) => void }) {
  const ready = useAgentChoices(task.project).find((agent) => agent.installed);
  const [chosen, setChosen] = useState<Assignee>();
  const assignee = chosen ?? (doerOf(task) ? assigneeOf(task) : { ...MYSELF, agent: ready?.name ?? "" });
  const manual = !assignee.owner && !assignee.agent;

  const starting = useMutation({
    mutationFn: async () => {
      await api.editTask(task, assignee);
      return runCommand(task, { action: "start", manual });
    },
    onSuccess(started) {
      closeDialog();
      done?.(started);
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      title={`Start #${task.id}`}
      onClose={closeDialog}
      onSubmit={starting.mutate}
      footer={<SubmitButtons busy={starting.isPending}>Start</SubmitButtons>}
    >
      <AssigneeFields project={task.project} value={assignee} onChange={setChosen} />
      {manual && <Dim>You get the task's worktree to edit, and no agent runs.</Dim>}
      <ProblemNote error={starting.error} />
    </Dialog>
  );
}
