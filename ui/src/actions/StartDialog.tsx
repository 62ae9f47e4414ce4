import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AssigneeFields, useAgentChoices } from "../agents/AssigneeFields";
import { type Assignee, assigneeOf, saveTask } from "../agents/assignee";
import { useWhyNoSandbox } from "../agents/sandbox";
import { runCommand, useMembers } from "../api/queries";
import type { Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, useCloseIfOpen } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { doerOf } from "../task/standing";

export function StartDialog({ task, done }: { task: Task; done?: (task: Task) => void }) {
  const ready = useAgentChoices(task.project).find((agent) => agent.installed);
  const [chosen, setChosen] = useState<Partial<Assignee>>();
  const edit = doerOf(task) ? { ...chosen } : { agent: ready?.name ?? "", ...chosen };
  const assignee = { ...assigneeOf(task), ...edit };
  const manual = !assignee.owner && !assignee.agent;

  const closeIfOpen = useCloseIfOpen();
  const starting = useMutation({
    mutationFn: async () => {
      await saveTask(task, edit);
      return runCommand(task, { action: "start", manual });
    },
    onSuccess: (started) => closeIfOpen() && done?.(started),
    meta: { showsError: true },
  });

  return (
    <Dialog
      wide
      title={`Start #${task.id}`}
      onClose={closeDialog}
      onSubmit={starting.mutate}
      footer={<SubmitButtons busy={starting.isPending}>Start</SubmitButtons>}
    >
      <AssigneeFields
        project={task.project}
        value={assignee}
        onChange={(fields) => setChosen({ ...chosen, ...fields })}
      />
      {manual && <Dim>You get the task's worktree to edit, and no agent runs.</Dim>}
      <ProblemNote error={starting.error} />
    </Dialog>
  );
}

/** Whether Start needs no dialog: someone is named, and there is no missing sandbox to tell of first. */
export function useStartsAtOnce(task: Task) {
  const owner = useMembers(task.project).data?.find(({ name }) => name === task.owner);
  const whyNoSandbox = useWhyNoSandbox(task.project, task.agent ?? owner?.agent);
  return doerOf(task) !== null && !(whyNoSandbox && task.status === "pending");
}
