import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useAgentChoices } from "../agents/AssigneeFields";
import { api } from "../api/client";
import { useMembers, useSettings } from "../api/queries";
import type { NewRun, Permissions, Task, WorkflowConfig, WorkflowInfo } from "../api/types";
import { href, navigate } from "../app/route";
import { Badge } from "../components/Badge";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog, useCloseIfOpen } from "../components/dialogs";
import { Checkbox, Field, FieldRow, Input } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { Unavailable } from "../components/States";
import { SubmitButtons } from "../components/SubmitButtons";
import { share, wholeNumber } from "../settings/form";
import { busyReviews, doerOf, isBusy, isOpen } from "../task/standing";
import { CastFields, ImpactField, type Player } from "./fields";
import { shown, useTaskWorkflows } from "./queries";
import styles from "./Run.module.css";
import { isLacking, runUnderWay } from "./standing";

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
    const hasAgent = doerOf(task) !== null || members.data.length > 0;
    return <Choosing {...{ task, wanted, config, hasAgent }} workflows={workflows.data} />;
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

function Choosing({ task, wanted, workflows, config, hasAgent }: Props) {
  const fits = ({ builds }: WorkflowInfo) => builds || task.status !== "pending";
  const likeliest =
    workflows.find(isLacking) ?? workflows.findLast(({ builds }) => builds === (task.counts.total === 0));
  const [name, setName] = useState(wanted ?? likeliest?.name ?? "");
  const [options, setOptions] = useState(() => optionsOf(config));
  const [chosen, setChosen] = useState<Player>();
  const [permissions, setPermissions] = useState<Permissions>();
  const roles = workflows.find((it) => it.name === name)?.roles ?? [];
  const isCast = hasAgent || roles.every((role) => config.roles[role]?.agent);
  const ready = useAgentChoices(task.project).find(({ installed }) => installed);
  const player = chosen ?? { agent: isCast ? "" : (ready?.name ?? ""), model: "", effort: "" };

  const closeIfOpen = useCloseIfOpen();
  const starting = useMutation({
    mutationFn: async () => {
      const named = Object.fromEntries(Object.entries(player).filter(([, value]) => value.trim()));
      const run = { workflow: name, permissions, ...named, ...ownOptions(name, options) };
      return shown(task.project, api.startRun(task, run));
    },
    onSuccess: (run) => closeIfOpen() && navigate(href.run(run)),
    meta: { showsError: true },
  });

  return (
    <Dialog
      wide
      title={`Run a workflow on #${task.id}`}
      onClose={closeDialog}
      onSubmit={starting.mutate}
      footer={<SubmitButtons busy={starting.isPending}>Run {name}</SubmitButtons>}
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
      <OwnOptions name={name} options={options} onChange={(edit) => setOptions({ ...options, ...edit })} />
      <CastFields
        task={task}
        player={player}
        permissions={permissions}
        onPlayer={setChosen}
        onPermissions={setPermissions}
      />
      <Dim>
        Each agent run is a new conversation. Retries and your answers can add more.
        {config.run_turns !== null && ` This project stops a run after ${config.run_turns}.`}
      </Dim>
      <ProblemNote error={starting.error} />
    </Dialog>
  );
}

/** The engine counts with the project's rounds. In each further one, every role runs once. */
function agentRuns(
  { name, roles, fewestRuns, mostRuns }: WorkflowInfo,
  config: WorkflowConfig,
  options: Options,
) {
  const rounds = name === "iterative-review" && Math.floor(Number(options.rounds));
  const more = rounds && rounds > 0 ? (rounds - config.max_iterations) * roles.length : 0;
  return `${fewestRuns} to ${mostRuns + more} agent runs`;
}

function ownOptions(name: string, options: Options): Partial<NewRun> {
  if (name === "code-production") return { hotfix: options.hotfix };
  if (name === "fresh-eyes") return { wholeProject: options.wholeProject };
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
  const text = (field: "rounds" | "confidence", label: string) => (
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
    return flag("wholeProject", "Review the whole project, not only the task's diff");
  if (name !== "iterative-review") return null;
  return (
    <FieldRow>
      {text("rounds", "Most rounds")}
      {text("confidence", "Least confidence")}
      <ImpactField value={options.impact} onChange={(impact) => onChange({ impact })} />
    </FieldRow>
  );
}
