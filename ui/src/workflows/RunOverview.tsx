import type { ReactNode } from "react";
import { PermissionRequest } from "../actions/PermissionRequest";
import type { Task, WorkflowRun } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { sentence } from "../components/ProblemText";
import { Mark } from "../jobs/Mark";
import log from "../log/AgentLog.module.css";
import { RunTrouble } from "../task/RunTrouble";
import { isOpen } from "../task/standing";
import { placeName } from "../threads/Quote";
import { FindingActions, FindingCard } from "./FindingCard";
import styles from "./Run.module.css";
import { RunQuestion } from "./RunQuestion";
import { Stages, Steps } from "./Steps";
import { standingOf } from "./standing";

type Props = { run: WorkflowRun; task: Task };

export function RunOverview({ run, task }: Props) {
  const findings = run.findings.filter(({ id }) => !run.question?.findings.includes(id));
  return (
    <div className={styles.page}>
      <div className={styles.column}>
        <Stages run={run} />
        <Requests run={run} task={task} />
        {run.outcome === null && <RunTrouble task={task} />}
        {run.question ? (
          <div className={log.asking}>
            <RunQuestion key={run.question.key} run={run} question={run.question} />
          </div>
        ) : (
          run.outcome !== null && <Outcome run={run} task={task} />
        )}
        {findings.length > 0 && (
          <Part title="Findings">
            {findings.map((finding) => (
              <FindingCard
                key={finding.id}
                finding={finding}
                place={placeName(finding.file, finding.line, null)}
                actions={<FindingActions run={run} finding={finding} />}
              />
            ))}
          </Part>
        )}
        <Part title="Steps">
          <Steps run={run} />
        </Part>
        {run.notes.length > 0 && (
          <Part title="Along the way">
            {[...new Set(run.notes)].map((note) => (
              <p key={note}>{sentence(note)}</p>
            ))}
          </Part>
        )}
      </div>
    </div>
  );
}

/** What the run's agents ask permission for; with `only`, that step's agent alone. */
export const Requests = ({ run, task, only }: Props & { only?: string }) =>
  run.live
    .filter(({ key }) => only === undefined || key === only)
    .flatMap((step) => step.run.permissions)
    .map((permission) => (
      <div key={permission.id} className={log.asking}>
        <PermissionRequest task={task} permission={permission} />
      </div>
    ));

function Outcome({ run, task }: Props) {
  const { title, mark } = standingOf(run);
  return (
    <section className={styles.outcome} aria-label="Outcome">
      <Mark state={mark} />
      <div>
        <p>
          <b>{title}.</b> {sentence(run.reason ?? "")}
        </p>
        <Dim>
          {run.revision !== null && `About revision ${run.revision}. `}
          {recommendation(run)}
        </Dim>
      </div>
      {isOpen(task) && task.counts.total > 0 && (
        <Button onClick={() => navigate(href.task(task))}>Review changes</Button>
      )}
    </section>
  );
}

function recommendation({ stale, recommendsMerge, outcome, findings }: WorkflowRun) {
  if (stale) return "The task's files have changed since, so it says nothing of them as they are now.";
  if (recommendsMerge) return "Merge recommended: no finding stands, and the checks pass on these files.";
  if (outcome !== "passed") return "Merge not recommended.";
  return findings.some(({ state }) => state === "overridden")
    ? "Merge not recommended: a finding was overridden."
    : "Merge not recommended: the checks have not passed on these files.";
}

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <section className={styles.stack} aria-label={title}>
    <h2>{title}</h2>
    {children}
  </section>
);
