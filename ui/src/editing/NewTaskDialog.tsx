import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AssigneeFields, useAgentChoices } from "../agents/AssigneeFields";
import { type Assignee, MYSELF } from "../agents/assignee";
import { api } from "../api/client";
import { toProblem } from "../api/problem";
import { runCommand, useBranches, useMembers, useTasks } from "../api/queries";
import type { NewTask, Project, ProjectId, Task, TaskNumber } from "../api/types";
import { useRemembered } from "../app/remembered";
import { href, navigate } from "../app/route";
import { useFiles } from "../attachments/useFiles";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { closeDialog, useCloseIfOpen } from "../components/dialogs";
import { Field, FieldRow, Select } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { showProblem } from "../components/toast";
import { LabelsField } from "./LabelsField";
import { BlockersField, TargetField, WordingFields } from "./TaskFields";

export function NewTaskDialog({ project }: { project: Project }) {
  const [title, setTitle] = useRemembered(`newTask.${project.id}.title`);
  const [description, setDescription] = useRemembered(`newTask.${project.id}.description`);
  const [assignee, setAssignee] = useAssignee(project.id);
  const [blockedBy, setBlockedBy] = useState<TaskNumber[]>([]);
  const [labels, setLabels] = useState<string[]>([]);
  const [target, setTarget] = useState(project.target);
  const [from, setFrom] = useState("");
  const branches = useBranches(project.id).data ?? [project.target];
  const files = useFiles();
  const owner = useMembers(project.id).data?.find(({ name }) => name === assignee.owner);
  const delegated = Boolean(assignee.owner || assignee.agent);

  const newTask: NewTask = {
    title: title?.trim() || from,
    description: description ?? "",
    owner: assignee.owner || undefined,
    agent: assignee.agent || undefined,
    model: assignee.model.trim() || undefined,
    effort: assignee.effort.trim() || undefined,
    // Without its own, a task follows its owner's.
    permissions: delegated && assignee.permissions !== owner?.permissions ? assignee.permissions : undefined,
    planFirst: delegated && assignee.planFirst,
    labels,
    blockedBy,
    target,
    from: from || undefined,
  };
  const missing = useAgentChoices(project.id).some(
    ({ name, installed }) => name === assignee.agent && !installed,
  );
  const canStart = !from && blockedBy.length === 0 && !missing;

  async function attachAndStart(task: Task, start: boolean) {
    try {
      await files.send(task);
    } catch (error) {
      const hint = `#${task.id} was created without its files, and not started. Edit it to attach them again.`;
      return showProblem({ ...toProblem(error), hint });
    }
    if (start) await runCommand(task, { action: "start", manual: !delegated });
  }

  const closeIfOpen = useCloseIfOpen();
  const creating = useMutation({
    mutationFn: (_then: { start: boolean }) => api.addTask(project.id, newTask),
    onSuccess(task, { start }) {
      setTitle("");
      setDescription("");
      if (closeIfOpen() && from) navigate(href.task(task));
      // The task exists whether or not it starts, so a failure here must not invite creating it again.
      attachAndStart(task, start).catch(showProblem);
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
        files={files}
        onTitle={setTitle}
        onDescription={setDescription}
      />
      <AssigneeFields project={project.id} value={assignee} onChange={setAssignee} />
      <FieldRow>
        <BlockersField project={project.id} value={blockedBy} onChange={setBlockedBy} />
        <TargetField project={project.id} value={target} except={from} onChange={setTarget} />
        <Field label="Review an existing branch">
          {(id) => (
            <Select id={id} value={from} onChange={(event) => setFrom(event.target.value)}>
              <option value="">No, this is new work</option>
              {branches.filter((branch) => branch !== target).map(asOption)}
            </Select>
          )}
        </Field>
      </FieldRow>
      <LabelsField project={project.id} onChange={setLabels} />
      <ProblemNote error={creating.error} />
    </Dialog>
  );
}

const asOption = (branch: string) => <option key={branch}>{branch}</option>;

/** Until the person chooses: the agent and model of the newest task that has one, else any agent that is installed. */
function useAssignee(project: ProjectId): [Assignee, (fields: Partial<Assignee>) => void] {
  const [chosen, setChosen] = useState<Partial<Assignee>>();
  const ready = useAgentChoices(project).filter((agent) => agent.installed);
  const last = useTasks(project).data?.findLast(
    (task) => !task.owner && ready.some(({ name }) => name === task.agent),
  );
  return [
    {
      ...MYSELF,
      agent: last?.agent ?? ready[0]?.name ?? "",
      model: last?.model ?? "",
      effort: last?.effort ?? "",
      ...chosen,
    },
    (fields) => setChosen({ ...chosen, ...fields }),
  ];
}
