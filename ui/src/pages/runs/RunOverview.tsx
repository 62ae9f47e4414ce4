import type { ReactNode } from "react";
import type { Task, WorkflowRun } from "../../api/types";
import log from "../../features/log/AgentLog.module.css";
import styles from "../../features/workflows/Run.module.css";
import { RunQuestion } from "../../features/workflows/RunQuestion";
import { Stages, Steps } from "../../features/workflows/Steps";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { sentence } from "../../kit/ProblemText";
import { href, navigate } from "../../state/route";
import { FindingActions, FindingCard } from "../../widgets/findings/FindingCard";
import { StatusIcon } from "../../widgets/jobs/StatusIcon";
import { PermissionRequest } from "../../widgets/task/PermissionRequest";
import { isOpen } from "../../widgets/task/status";
import { placeName } from "../../widgets/threads/Quote";
import { runStatusOf } from "../../widgets/workflows/status";
import { AgentTrouble } from "../task/AgentTrouble";

type Props = { run: WorkflowRun; task: Task };

export function RunOverview({ run, task }: Props) {
  const findings = run.findings.filter(({ id }) => !run.question?.findings.includes(id));
  return (
    <div className={styles.page}>
      <div className={styles.column}>
        <Stages run={run} />
        <Requests run={run} task={task} />
        {run.outcome === null && <AgentTrouble task={task} />}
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

/** The permission requests of the run's agents. With `only`, those of that one step. */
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
  const { title, icon } = runStatusOf(run);
  return (
    <section className={styles.outcome} aria-label="Outcome">
      <StatusIcon state={icon === "passed" && !run.recommendsMerge ? "warning" : icon} />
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

function recommendation({ stale, objection, outcome }: WorkflowRun) {
  if (stale) return "The task's files have changed since, so it says nothing of them as they are now.";
  if (objection === null) return "Merge recommended: no finding stands, and the checks and the audit pass.";
  return outcome === "passed" ? `Merge not recommended, as ${objection}.` : "Merge not recommended.";
}

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <section className={styles.stack} aria-label={title}>
    <h2>{title}</h2>
    {children}
  </section>
);
