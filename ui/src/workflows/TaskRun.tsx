// A task's latest run, where the task is shown.

import type { RunGlance, Task } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Caution } from "../components/Caution";
import { ProblemNote, sentence } from "../components/ProblemText";
import { Ongoing } from "../task/Activity";
import { isBusy } from "../task/standing";
import alerts from "../task/TaskAlerts.module.css";
import { useRun, useRunCommand } from "./queries";
import { RequiredWorkflows } from "./Required";
import styles from "./Run.module.css";
import { RunQuestion } from "./RunQuestion";
import { canResume, progressOf, runInCharge, standingOf } from "./standing";

type Props = { task: Task; glance: RunGlance };

const refOf = ({ task, glance }: Props) => ({ project: task.project, id: glance.id });

/** A run that has left the task unfinished, which no agent has taken up since. */
function leftOff(task: Task) {
  const { workflow, status } = task;
  if (!workflow) return undefined;
  const isUntouched = status === "in_progress" && !isBusy(task);
  return workflow.asks || (canResume(workflow) && isUntouched) ? workflow : undefined;
}

/** For the task's page: the run that is under way or held up, or else the one that approval waits for. */
export function WorkflowAlert({ task }: { task: Task }) {
  const glance = runInCharge(task) ?? leftOff(task);
  if (!glance) return task.status === "completed" && <RequiredWorkflows task={task} />;
  if (glance.outcome === null) {
    return (
      <a className={alerts.working} href={href.run(refOf({ task, glance }))} title="Watch the run">
        <p>
          <b>{glance.workflow}</b> is running
        </p>
        <Ongoing>{progressOf(glance)}</Ongoing>
      </a>
    );
  }
  return (
    <Caution offers={<RunOffers task={task} glance={glance} />}>
      <b>
        {glance.workflow}: {standingOf(glance).title.toLowerCase()}.
      </b>{" "}
      {sentence(glance.reason ?? "")}
    </Caution>
  );
}

/** For Needs you, where a question is answered in place. */
export function WorkflowNeed(props: Props) {
  const { data: run, error } = useRun(refOf(props));
  return (
    <div className={styles.stack}>
      {run?.question && <RunQuestion key={run.question.key} run={run} question={run.question} />}
      {!props.glance.asks && (
        <ButtonRow>
          <RunOffers {...props} />
        </ButtonRow>
      )}
      <ProblemNote error={error} />
    </div>
  );
}

function RunOffers(props: Props) {
  const resuming = useRunCommand(refOf(props));
  return (
    <>
      <Button size="small" onClick={() => navigate(href.run(refOf(props)))}>
        {props.glance.asks ? "Answer" : "Open the run"}
      </Button>
      {canResume(props.glance) && (
        <Button size="small" busy={resuming.isPending} onClick={() => resuming.mutate({ action: "resume" })}>
          Resume
        </Button>
      )}
    </>
  );
}
