import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useBrief, useRecentAgentTasks } from "../../api/outline";
import { runCommand, useBranches, useRemote } from "../../api/queries";
import type { NewTask, Project, ProjectId, Task, TaskNumber } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { Field, FieldRow, Select } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { DiscardButton } from "../../kit/SubmitButtons";
import { toProblem } from "../../lib/problem";
import { showProblem } from "../../lib/toast";
import { closeDialog, useCloseIfOpen } from "../../state/dialogs";
import { useForm } from "../../state/forms";
import { href, navigate } from "../../state/route";
import { useTyped } from "../../state/typed";
import { AssigneeFields, useAgentChoices } from "../../widgets/agents/AssigneeFields";
import { type Assignee, MYSELF } from "../../widgets/agents/assignee";
import { useFiles } from "../../widgets/attachments/useFiles";
import { runnerInEffect } from "../../widgets/runners/place";
import { isOnTheBoard } from "../../widgets/task/status";
import { BuildOnField, hasWorkToBuildOn } from "./BuildOnField";
import { openImport } from "./importing/ImportDialog";
import { LabelsField } from "./LabelsField";
import { BlockersField, TargetField, TitleAndDescription } from "./TaskFields";

/** `on` is a task to build the new one on. */
export function NewTaskDialog({ project, on: offered }: { project: Project; on?: TaskNumber }) {
  const [title, setTitle] = useTyped(`newTask.${project.id}.title`);
  const [description, setDescription] = useTyped(`newTask.${project.id}.description`);
  const form = useForm(`form.newTask.${project.id}${offered ? `.on${offered}` : ""}`, {
    ...useUsualAssignee(project.id),
    blockedBy: [] as TaskNumber[],
    labels: [] as string[],
    target: project.target,
    from: "",
    on: offered ?? null,
  });
  const { blockedBy, labels, target, from, on, ...assignee } = form.values;
  const lower = useBrief(on === null ? undefined : { project: project.id, id: on });
  const branches = useBranches(project.id).data ?? [project.target];
  const files = useFiles(`newTask.${project.id}`);
  const canImport = Boolean(useRemote(project.id).data?.remote) && offered === undefined;
  const delegated = Boolean(assignee.owner || assignee.agent);

  const newTask: NewTask = {
    title: title.trim() || from,
    description,
    owner: assignee.owner || undefined,
    agent: assignee.agent || undefined,
    model: assignee.model.trim() || undefined,
    effort: assignee.effort.trim() || undefined,
    runner: assignee.runner || undefined,
    permissions: delegated ? assignee.permissions : undefined,
    planFirst: delegated && assignee.planFirst,
    labels,
    blockedBy,
    on: on ?? undefined,
    // A stacked task takes the target of the task under it.
    target: on === null ? target : undefined,
    from: from || undefined,
  };
  const isHere = !runnerInEffect(assignee.runner, undefined);
  const missing = useAgentChoices(project.id).some(
    ({ name, installed }) => name === assignee.agent && !installed && isHere,
  );
  // An agent can wait for the task under it, and start by itself.
  const hasBase = on === null || delegated || hasWorkToBuildOn(lower?.section);
  const canStart = !from && blockedBy.length === 0 && !missing && hasBase;

  async function attachAndStart(task: Task, start: boolean) {
    try {
      await files.send(task);
    } catch (error) {
      const hint = `#${task.id} was created without its files, and not started. Edit it to attach them again.`;
      return showProblem({ ...toProblem(error), hint });
    }
    if (!start) return;
    const waits = delegated && task.waitingFor.length > 0;
    await runCommand(task, waits ? { action: "startWhenReady" } : { action: "start", manual: !delegated });
  }

  function clearFields() {
    setTitle("");
    setDescription("");
    form.discard();
  }

  function discard() {
    clearFields();
    files.clear();
  }

  const closeIfOpen = useCloseIfOpen();
  const creating = useMutation({
    mutationFn: (_then: { start: boolean }) => api.addTask(project.id, newTask),
    onSuccess(task, { start }) {
      clearFields();
      if (closeIfOpen() && from) navigate(href.task(task));
      // The task exists even if it fails to start, so that failure is a toast, not an error that invites
      // submitting again.
      attachAndStart(task, start).catch(showProblem);
    },
    meta: { showsError: true },
  });
  let submitLabel = "Create";
  if (canStart) submitLabel = "Create and start";
  else if (from) submitLabel = "Create and review";
  const disabled = !newTask.title || creating.isPending;

  return (
    <Dialog
      wide
      title="New task"
      onClose={closeDialog}
      onSubmit={() => creating.mutate({ start: canStart })}
      footer={
        <>
          {(title || description || form.isEdited || files.chosen.length > 0) && (
            <DiscardButton discard={discard} />
          )}
          {canImport && (
            <Button variant="quiet" onClick={() => openImport(project.id, "issue")}>
              Import from the forge…
            </Button>
          )}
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
            {submitLabel}
          </Button>
        </>
      }
    >
      <TitleAndDescription
        title={title}
        description={description}
        files={files}
        onTitle={setTitle}
        onDescription={setDescription}
      />
      <AssigneeFields project={project.id} value={assignee} onChange={form.edit} />
      <FieldRow>
        <BlockersField
          project={project.id}
          value={blockedBy}
          onChange={(blockedBy) => form.edit({ blockedBy })}
        />
        {on === null && (
          <TargetField
            project={project.id}
            value={target}
            except={from}
            onChange={(target) => form.edit({ target })}
          />
        )}
        <Field label="Review an existing branch">
          {(id) => (
            <Select id={id} value={from} onChange={(event) => form.edit({ from: event.target.value })}>
              <option value="">No, this is new work</option>
              {branches.filter((branch) => branch !== target).map(asOption)}
            </Select>
          )}
        </Field>
      </FieldRow>
      <FieldRow>
        <LabelsField project={project.id} value={labels} onChange={(labels) => form.edit({ labels })} />
        <BuildOnField project={project.id} value={on} onChange={(on) => form.edit({ on })} />
      </FieldRow>
      <ProblemNote error={creating.error} />
    </Dialog>
  );
}

const asOption = (branch: string) => <option key={branch}>{branch}</option>;

/** The agent and model of the newest task that has one, else any installed agent. */
function useUsualAssignee(project: ProjectId): Assignee {
  const ready = useAgentChoices(project).filter((agent) => agent.installed);
  const last = useRecentAgentTasks(project)?.find(
    (task) => isOnTheBoard(task) && ready.some(({ name }) => name === task.agent),
  );
  return {
    ...MYSELF,
    agent: last?.agent ?? ready[0]?.name ?? "",
    model: last?.model ?? "",
    effort: last?.effort ?? "",
  };
}
