import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import { useMembers } from "../../api/queries";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Checkbox, FieldRow } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { plural } from "../../lib/format";
import { closeDialog, openDialog, useCloseIfOpen } from "../../state/dialogs";
import { useForm } from "../../state/forms";
import { currentPage, href, navigate } from "../../state/route";
import { useAgentChoices, useAssigneesLoading } from "../../widgets/agents/AssigneeFields";
import { type Assignee, useAssigneeOf } from "../../widgets/agents/assignee";
import { NoSandboxNote } from "../../widgets/agents/NoSandbox";
import { PermissionsField } from "../../widgets/agents/PermissionsField";
import { useWhyNoSandbox } from "../../widgets/agents/sandbox";
import { runnerInEffect } from "../../widgets/runners/place";
import { RunnerField } from "../../widgets/runners/RunnerField";
import { type Worker, WorkerRow } from "./WorkerRow";

const FEWEST = 2;
const MOST = 5;

export const canAttempt = (task: Task) => task.status === "pending" && !task.attempts;

/** `first` has the agent to offer for the first attempt, and the runner and permissions to offer for all. */
export const openAttemptsDialog = (task: Task, first?: Assignee) =>
  openDialog(<AttemptsDialog task={task} offered={first} />);

function AttemptsDialog({ task, offered }: { task: Task; offered?: Assignee }) {
  const own = useAssigneeOf(task);
  const first = offered ?? own;
  const { agent, model, effort } = first;
  const members = useMembers(task.project).data;
  const usualRunner = runnerInEffect(
    first.runner,
    members?.find(({ name }) => name === first.owner),
  );
  const choices = useAgentChoices(task.project);
  const installed = choices.filter((agent) => agent.installed);
  // A runner may have agents that this machine lacks.
  const likely = choices.filter((it) => it.installed || (usualRunner && it.name === agent));

  /** Adds an attempt by an agent that has none yet, if there is one. */
  function withAnother(workers: Worker[]): Worker[] {
    const next = likely.find(({ name }) => workers.every(({ agent }) => agent !== name)) ?? likely[0];
    return [...workers, { agent: next?.name ?? "", model: "", effort: "" }];
  }

  const start = likely.some(({ name }) => name === agent) ? [{ agent, model, effort }] : withAnother([]);
  const form = useForm(`form.attempts.${task.uuid}`, {
    workers: withAnother(start),
    runner: usualRunner ?? "",
    permissions: first.permissions,
    planFirst: first.planFirst,
  });
  const { workers, runner, permissions, planFirst } = form.values;
  const agents = runner ? choices : installed;
  const isChosen = ({ agent }: Worker) => agents.some(({ name }) => name === agent);
  const setWorkers = (workers: Worker[]) => form.edit({ workers });

  const owner = members?.find(({ name }) => name === task.owner);
  const hasSandbox = !useWhyNoSandbox(task.project, workers[0]?.agent, runner);

  const closeIfOpen = useCloseIfOpen();
  const starting = useMutation({
    async mutationFn() {
      const chosen = workers.map(({ agent, model, effort }) => ({
        agent,
        model: model.trim() || undefined,
        effort: effort.trim() || undefined,
        runner,
        permissions: permissions === "inherit" ? undefined : permissions,
        planFirst,
      }));
      await api.startAttempts(task, { workers: chosen });
      await queryClient.invalidateQueries({ queryKey: keys.tasks(task.project) });
    },
    onSuccess() {
      form.discard();
      if (closeIfOpen() && currentPage().task === task.id) navigate(href.attempts(task));
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      wide
      title={`Start #${task.id} with several agents`}
      onClose={closeDialog}
      onSubmit={starting.mutate}
      isLoading={useAssigneesLoading(task.project)}
      footer={
        <SubmitButtons draft={form} busy={starting.isPending} disabled={!workers.every(isChosen)}>
          Start {plural(workers.length, "attempt")}
        </SubmitButtons>
      }
    >
      <Dim>
        {agents.length > 0
          ? "Each works in its own worktree, and each counts against your budgets. You compare them and pick one."
          : "No agent is installed. Add one on the Team page."}
      </Dim>
      {workers.map((worker, index) => (
        <WorkerRow
          key={index}
          number={index + 1}
          agents={agents}
          value={worker}
          onChange={(changed) => setWorkers(workers.with(index, changed))}
          onRemove={workers.length > FEWEST ? () => setWorkers(workers.toSpliced(index, 1)) : undefined}
        />
      ))}
      <ButtonRow>
        <Button
          size="small"
          disabled={workers.length >= MOST}
          onClick={() => setWorkers(withAnother(workers))}
        >
          <Plus size={12} /> Add an attempt
        </Button>
      </ButtonRow>
      <RunnerField value={runner} onChange={(runner) => form.edit({ runner })} />
      <FieldRow>
        <PermissionsField
          value={permissions}
          owner={owner}
          hasSandbox={hasSandbox}
          onChange={(permissions) => form.edit({ permissions })}
        />
        <Checkbox checked={planFirst} onChange={(event) => form.edit({ planFirst: event.target.checked })}>
          Plan first: no edits until I approve
        </Checkbox>
      </FieldRow>
      {[...new Set(workers.map(({ agent }) => agent))].filter(Boolean).map((agent) => (
        <NoSandboxNote key={agent} project={task.project} agent={agent} runner={runner} subject={agent} />
      ))}
      <ProblemNote error={starting.error} />
    </Dialog>
  );
}
