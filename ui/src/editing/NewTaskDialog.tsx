import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Assignee, AssigneeFields, MYSELF, useAgentChoices } from "../agents/AssigneeFields";
import { api } from "../api/client";
import { runCommand, useBranches, useTasks } from "../api/queries";
import type { NewTask, Project, ProjectId, TaskNumber } from "../api/types";
import { useRemembered } from "../app/remembered";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, FieldRow, Select } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { showProblem } from "../components/toast";
import { BlockersField, WordingFields } from "./TaskFields";

export function NewTaskDialog({ project }: { project: Project }) {
  const [title, setTitle] = useRemembered(`newTask.${project.id}.title`);
  const [description, setDescription] = useRemembered(`newTask.${project.id}.description`);
  const [assignee, setAssignee] = useAssignee(project.id);
  const [blockedBy, setBlockedBy] = useState<TaskNumber[]>([]);
  const [target, setTarget] = useState(project.target);
  const [from, setFrom] = useState("");
  const branches = useBranches(project.id).data ?? [project.target];

  const newTask: NewTask = {
    title: title?.trim() || from,
    description: description ?? "",
    owner: assignee.owner || undefined,
    agent: assignee.agent || undefined,
    model: assignee.model.trim() || undefined,
    blockedBy,
    target,
    from: from || undefined,
  };
  const missing = useAgentChoices(project.id).some(
    ({ name, installed }) => name === assignee.agent && !installed,
  );
  const canStart = !from && blockedBy.length === 0 && !missing;

  const creating = useMutation({
    mutationFn: (_then: { start: boolean }) => api.addTask(project.id, newTask),
    onSuccess(task, { start }) {
      setTitle("");
      setDescription("");
      closeDialog();
      if (from) navigate(href.task(task));
      // The task exists whether or not it starts, so a failure here must not invite creating it again.
      if (start) runCommand(task, { action: "start", manual: !task.owner && !task.agent }).catch(showProblem);
    },
    meta: { showsError: true },
  });
  const disabled = !newTask.title || creating.isPending;

  return (
    <Dialog
      wide
      title="New task"
      onClose={closeDialog}
      onSubmit={() => creating.mutate({ start: canStart })}
      footer={
        <>
          {canStart && (
            <Button disabled={disabled} onClick={() => creating.mutate({ start: false })}>
              Create
            </Button>
          )}
          <Button
            type="submit"
            variant="primary"
            keyHint="Mod+Enter"
            disabled={disabled}
            busy={creating.isPending}
          >
            {canStart ? "Create and start" : from ? "Create and review" : "Create"}
          </Button>
        </>
      }
    >
      <WordingFields
        title={title ?? ""}
        description={description ?? ""}
        onTitle={setTitle}
        onDescription={setDescription}
      />
      <AssigneeFields project={project.id} value={assignee} onChange={setAssignee} />
      <FieldRow>
        <BlockersField project={project.id} value={blockedBy} onChange={setBlockedBy} />
        <Field label="Merges into">
          {(id) => (
            <Select id={id} value={target} onChange={(event) => setTarget(event.target.value)}>
              {branches.filter((branch) => branch !== from).map(asOption)}
            </Select>
          )}
        </Field>
        <Field label="Review an existing branch">
          {(id) => (
            <Select id={id} value={from} onChange={(event) => setFrom(event.target.value)}>
              <option value="">No, this is new work</option>
              {branches.filter((branch) => branch !== target).map(asOption)}
            </Select>
          )}
        </Field>
      </FieldRow>
      <ProblemNote error={creating.error} />
    </Dialog>
  );
}

const asOption = (branch: string) => <option key={branch}>{branch}</option>;

/** Until the person chooses: the agent and model of the newest task that has one, else any agent that is installed. */
function useAssignee(project: ProjectId): [Assignee, (assignee: Assignee) => void] {
  const [chosen, setChosen] = useState<Assignee>();
  const ready = useAgentChoices(project).filter((agent) => agent.installed);
  const last = useTasks(project).data?.findLast(
    (task) => !task.owner && ready.some(({ name }) => name === task.agent),
  );
  return [
    chosen ?? { ...MYSELF, agent: last?.agent ?? ready[0]?.name ?? "", model: last?.model ?? "" },
    setChosen,
  ];
}
