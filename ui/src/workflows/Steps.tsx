import { ChevronRight } from "lucide-react";
import { Fragment } from "react";
import type { StepRecord, WorkflowRun } from "../api/types";
import { href } from "../app/route";
import { Dim } from "../components/Dim";
import { Markdown } from "../components/Markdown";
import { sentence } from "../components/ProblemText";
import { Mark, type MarkState } from "../jobs/Mark";
import { Activity } from "../task/Activity";
import { Printed } from "./FindingCard";
import { useWorkflows } from "./queries";
import styles from "./Run.module.css";

export const liveOf = (run: WorkflowRun, step: StepRecord) =>
  run.live.find(({ key }) => key === step.key)?.run;

export function markOf(run: WorkflowRun, step: StepRecord): MarkState {
  if (step.state !== "due")
    return ({ done: "passed", failed: "failed", notRun: "none" } as const)[step.state];
  if (run.outcome !== null) return "stopped";
  const live = liveOf(run, step);
  if (live?.permissions.length) return "warning";
  return step.role === null || live?.state === "running" ? "running" : "queued";
}

export const stepTitle = ({ name, role }: StepRecord) =>
  role === null || role === name ? name : `${name} · ${role}`;

/** A stage is marked as the most pressing of its steps is. */
const PRESSING: MarkState[] = ["warning", "running", "queued", "failed", "stopped", "passed", "none"];

/** How each stage stands, by the last round in which it ran. */
export function Stages({ run }: { run: WorkflowRun }) {
  const stages = useWorkflows(run.project).data?.find(({ name }) => name === run.workflow)?.stages ?? [];
  const asked = run.question && run.steps.at(-1)?.name;
  function stateOf(stage: string): MarkState {
    if (stage === asked) return "warning";
    const steps = run.steps.filter(({ name }) => name === stage);
    const ofLastRound = steps.filter(({ round }) => round === steps.at(-1)?.round);
    const marks = [...new Map(ofLastRound.map((step) => [step.role, markOf(run, step)])).values()];
    return PRESSING.find((mark) => marks.includes(mark)) ?? (run.outcome === null ? "queued" : "none");
  }
  return (
    <ol className={styles.stages} aria-label="Stages">
      {stages.map((stage) => (
        <li key={stage} aria-current={run.outcome === null && stage === run.stage ? "step" : undefined}>
          <Mark state={stateOf(stage)} /> {stage}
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
          <Mark state={markOf(run, step)} />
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
  if (state === "due")
    return run.outcome !== null ? "No report" : role === null ? "Running" : "Waits its turn";
  if (role === null) return state === "done" ? "Passed" : "Failed";
  if (state === "failed") return sentence(failures.at(-1) ?? "Failed");
  return failures.length > 0 ? `On its second attempt: ${summary}` : summary;
}
