import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { useMembers, useSettings } from "../../api/queries";
import type { NewRun, Permissions, Task, WorkflowConfig, WorkflowInfo } from "../../api/types";
import { afterRefresh, useTaskWorkflows } from "../../api/workflows";
import { Badge } from "../../kit/Badge";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Checkbox, Field, FieldRow, Input } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { Unavailable } from "../../kit/States";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { share, wholeNumber } from "../../lib/numberFields";
import { closeDialog, openDialog, useCloseIfOpen } from "../../state/dialogs";
import { useForm } from "../../state/forms";
import { href, navigate } from "../../state/route";
import { useAgentChoices } from "../../widgets/agents/AssigneeFields";
import { assigneeNameOf, busyReviews, isBusy, isOpen } from "../../widgets/task/status";
import { ImpactField, type RoleAgent, RunAgentFields } from "../../widgets/workflows/fields";
import { needsPass, runUnderWay } from "../../widgets/workflows/status";
import styles from "./Run.module.css";

export const openRunDialog = (task: Task, workflow?: string) =>
  openDialog(<RunDialog task={task} wanted={workflow} />);

export const canRunWorkflow = (task: Task) =>
  isOpen(task) &&
  !isBusy(task) &&
  !runUnderWay(task) &&
  !task.merging &&
  task.waitingFor.length === 0 &&
  busyReviews(task).length === 0;

const optionsOf = (config: WorkflowConfig) => ({
  hotfix: false,
  wholeProject: false,
  maxRounds: String(config.max_rounds),
  rounds: String(config.max_iterations),
  confidence: String(config.confidence_threshold),
  impact: config.fix_impact_limit,
});

type Options = ReturnType<typeof optionsOf>;

function RunDialog({ task, wanted }: { task: Task; wanted?: string }) {
  const workflows = useTaskWorkflows(task);
  const settings = useSettings(task.project);
  const members = useMembers(task.project);
  const config = settings.data?.config?.workflow;
  if (workflows.data && config && members.data) {
    const hasAgent = assigneeNameOf(task) !== null || members.data.length > 0;
    return <RunForm {...{ task, wanted, config, hasAgent }} workflows={workflows.data} />;
  }
  return (
    <Dialog wide title={`Run a workflow on #${task.id}`} onClose={closeDialog}>
      <Unavailable query={[workflows, settings, members].find(({ error }) => error) ?? workflows} />
    </Dialog>
  );
}

type Props = {
  task: Task;
  wanted?: string;
  workflows: WorkflowInfo[];
  config: WorkflowConfig;
  hasAgent: boolean;
};

type Choices = { options: Options; chosen?: RoleAgent; permissions?: Permissions };

function RunForm({ task, wanted, workflows, config, hasAgent }: Props) {
  const fits = ({ builds }: WorkflowInfo) => builds || task.status !== "pending";
  const likeliest =
    workflows.find(needsPass) ?? workflows.findLast(({ builds }) => builds === (task.counts.total === 0));
  const [name, setName] = useState(wanted ?? likeliest?.name ?? "");
  const form = useForm<Choices>(`form.run.${task.uuid}`, { options: optionsOf(config) });
  const { options, chosen, permissions } = form.values;
  const roles = workflows.find((it) => it.name === name)?.roles ?? [];
  const hasAgentForEveryRole = hasAgent || roles.every((role) => config.roles[role]?.agent);
  const ready = useAgentChoices(task.project).find(({ installed }) => installed);
  const roleAgent = chosen ?? {
    agent: hasAgentForEveryRole ? "" : (ready?.name ?? ""),
    model: "",
    effort: "",
  };

  const closeIfOpen = useCloseIfOpen();
  const starting = useMutation({
    mutationFn: async () => {
      const named = Object.fromEntries(Object.entries(roleAgent).filter(([, value]) => value.trim()));
      const run = { workflow: name, permissions, ...named, ...ownOptions(name, options) };
      return afterRefresh(task.project, api.startRun(task, run));
    },
    onSuccess(run) {
      form.discard();
      if (closeIfOpen()) navigate(href.run(run));
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      wide
      title={`Run a workflow on #${task.id}`}
      onClose={closeDialog}
      onSubmit={starting.mutate}
      footer={
        <SubmitButtons draft={form} busy={starting.isPending}>
          Run {name}
        </SubmitButtons>
      }
    >
      <div className={styles.choices} role="radiogroup" aria-label="Workflow">
        {workflows.map((workflow) => (
          <label key={workflow.name}>
            <input
              type="radio"
              name="workflow"
              checked={workflow.name === name}
              disabled={!fits(workflow)}
              onChange={() => setName(workflow.name)}
            />
            <span>
              <b>{workflow.name}</b> {workflow.required && <Badge>Required</Badge>}
            </span>
            <Dim>{fits(workflow) ? agentRuns(workflow, config, options) : "Needs work to review"}</Dim>
            <small>{workflow.summary}</small>
          </label>
        ))}
      </div>
      <OwnOptions
        name={name}
        options={options}
        onChange={(edit) => form.edit({ options: { ...options, ...edit } })}
      />
      <RunAgentFields
        task={task}
        roleAgent={roleAgent}
        permissions={permissions}
        onRoleAgent={(chosen) => form.edit({ chosen })}
        onPermissions={(permissions) => form.edit({ permissions })}
      />
      <Dim>
        Each agent run is a new conversation. Retries and your answers can add more.
        {config.run_turns !== null && ` This project stops a run after ${config.run_turns}.`}
      </Dim>
      <ProblemNote error={starting.error} />
    </Dialog>
  );
}

/**
 * The engine estimates the agent runs from the project's number of rounds. This adjusts that to the dialog's
 * number.
 */
function agentRuns(
  { name, roles, fewestRuns, mostRuns }: WorkflowInfo,
  config: WorkflowConfig,
  options: Options,
) {
  const cap = Math.floor(Number(options.maxRounds));
  if (name === "fresh-eyes" && cap >= 2)
    return `${fewestRuns} to ${(mostRuns / config.max_rounds) * cap} agent runs`;
  // In each further round, every role runs once.
  const rounds = name === "iterative-review" && Math.floor(Number(options.rounds));
  const more = rounds && rounds > 0 ? (rounds - config.max_iterations) * roles.length : 0;
  return `${fewestRuns} to ${mostRuns + more} agent runs`;
}

function ownOptions(name: string, options: Options): Partial<NewRun> {
  if (name === "code-production") return { hotfix: options.hotfix };
  if (name === "fresh-eyes")
    return {
      wholeProject: options.wholeProject,
      maxRounds: wholeNumber(options.maxRounds, 2, "Most rounds"),
    };
  if (name !== "iterative-review") return {};
  return {
    maxIterations: wholeNumber(options.rounds, 1, "Most rounds"),
    confidenceThreshold: share(options.confidence, "Least confidence"),
    fixImpactLimit: options.impact,
  };
}

type OptionsProps = { name: string; options: Options; onChange: (edit: Partial<Options>) => void };

function OwnOptions({ name, options, onChange }: OptionsProps) {
  const flag = (field: "hotfix" | "wholeProject", label: string) => (
    <Checkbox checked={options[field]} onChange={(event) => onChange({ [field]: event.target.checked })}>
      {label}
    </Checkbox>
  );
  const text = (field: "maxRounds" | "rounds" | "confidence", label: string) => (
    <Field label={label}>
      {(id) => (
        <Input
          id={id}
          value={options[field]}
          onChange={(event) => onChange({ [field]: event.target.value })}
        />
      )}
    </Field>
  );
  if (name === "code-production")
    return flag("hotfix", "Hotfix: skip research and design, if the fix turns out small and safe");
  if (name === "fresh-eyes")
    return (
      <>
        {flag("wholeProject", "Review the whole project, not only the task's diff")}
        <FieldRow>
          {text("maxRounds", "Most rounds")}
          <span />
          <span />
        </FieldRow>
      </>
    );
  if (name !== "iterative-review") return null;
  return (
    <FieldRow>
      {text("rounds", "Most rounds")}
      {text("confidence", "Least confidence")}
      <ImpactField value={options.impact} onChange={(impact) => onChange({ impact })} />
    </FieldRow>
  );
}
