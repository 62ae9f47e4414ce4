import { ChevronRight } from "lucide-react";
import { Fragment } from "react";
import type { StepRecord, WorkflowRun } from "../../api/types";
import { useWorkflows } from "../../api/workflows";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { sentence } from "../../kit/ProblemText";
import { href } from "../../state/route";
import { Printed } from "../../widgets/findings/FindingCard";
import { type IconState, StatusIcon } from "../../widgets/jobs/StatusIcon";
import { Activity } from "../../widgets/task/Activity";
import styles from "./Run.module.css";

export const liveOf = (run: WorkflowRun, step: StepRecord) =>
  run.live.find(({ key }) => key === step.key)?.run;

export function iconOf(run: WorkflowRun, step: StepRecord): IconState {
  if (step.state !== "due")
    return ({ done: "passed", failed: "failed", notRun: "none" } as const)[step.state];
  if (run.outcome !== null) return "stopped";
  const live = liveOf(run, step);
  if (live?.permissions.length) return "warning";
  return step.role === null || live?.state === "running" ? "running" : "queued";
}

export const stepTitle = ({ name, role }: StepRecord) =>
  role === null || role === name ? name : `${name} · ${role}`;

/** Most urgent first. A stage gets the icon of its most urgent step. */
const BY_URGENCY: IconState[] = ["warning", "running", "queued", "failed", "stopped", "passed", "none"];

/** Shows the state of each stage, from the last round in which it ran. */
export function Stages({ run }: { run: WorkflowRun }) {
  const stages = useWorkflows(run.project).data?.find(({ name }) => name === run.workflow)?.stages ?? [];
  const asked = run.question && run.steps.at(-1)?.name;
  function stateOf(stage: string): IconState {
    if (stage === asked) return "warning";
    const steps = run.steps.filter(({ name }) => name === stage);
    const ofLastRound = steps.filter(({ round }) => round === steps.at(-1)?.round);
    const icons = [...new Map(ofLastRound.map((step) => [step.role, iconOf(run, step)])).values()];
    return BY_URGENCY.find((icon) => icons.includes(icon)) ?? (run.outcome === null ? "queued" : "none");
  }
  return (
    <ol className={styles.stages} aria-label="Stages">
      {stages.map((stage) => (
        <li key={stage} aria-current={run.outcome === null && stage === run.stage ? "step" : undefined}>
          <StatusIcon state={stateOf(stage)} /> {stage}
        </li>
      ))}
    </ol>
  );
}

export function Steps({ run }: { run: WorkflowRun }) {
  const hasRounds = new Set(run.steps.map(({ round }) => round)).size > 1;
  return (
    <div className={styles.steps}>
      {run.steps.map((step, index) => (
        <Fragment key={step.key}>
          {hasRounds && step.round !== run.steps[index - 1]?.round && (
            <h3>{step.round > 0 ? `Round ${step.round}` : "Before the first round"}</h3>
          )}
          <Step run={run} step={step} />
        </Fragment>
      ))}
      {run.steps.length === 0 && <h3>{run.outcome === null ? "Starting" : "It took no step"}</h3>}
    </div>
  );
}

function Step({ run, step }: { run: WorkflowRun; step: StepRecord }) {
  const { role, summary, failures, perspectives } = step;
  const live = liveOf(run, step);
  return (
    <div className={styles.step}>
      <details>
        <summary>
          <StatusIcon state={iconOf(run, step)} />
          <b>{stepTitle(step)}</b>
          {live ? (
            <Activity run={live} />
          ) : (
            <span data-tone={step.state === "failed" ? "bad" : undefined}>{gist(run, step)}</span>
          )}
          <ChevronRight size={13} />
        </summary>
        <div className={styles.stack}>
          {summary && (role === null ? <Printed text={summary} /> : <Markdown text={summary} />)}
          {[...new Set(failures)].map((failure) => (
            <p key={failure} className={styles.failure}>
              {sentence(failure)}
            </p>
          ))}
          {perspectives.length > 0 && (
            <ol className={styles.perspectives} aria-label="Perspectives">
              {perspectives.map(({ number, title, note }) => (
                <li key={`${number} ${note}`} value={number}>
                  <Dim>{title}</Dim>
                  <p>{note}</p>
                </li>
              ))}
            </ol>
          )}
          {!summary && failures.length === 0 && <Dim>No report.</Dim>}
        </div>
      </details>
      {role === null ? <Dim>by Muster</Dim> : <a href={href.step(run, step.key)}>Log</a>}
    </div>
  );
}

function gist(run: WorkflowRun, { state, role, summary, failures }: StepRecord) {
  if (state === "notRun") return "Not run: the project has none, or they are not trusted";
  if (state === "due") {
    if (run.outcome !== null) return "No report";
    return role === null ? "Running" : "Waits its turn";
  }
  if (role === null) return state === "done" ? "Passed" : "Failed";
  if (state === "failed") return sentence(failures.at(-1) ?? "Failed");
  return failures.length > 0 ? `On its second attempt: ${summary}` : summary;
}
