// A task's latest run, where the task is shown.

import { useCommand } from "../../api/queries";
import type { RunGlance, Task } from "../../api/types";
import { useRun } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Caution } from "../../kit/Caution";
import { ProblemNote, sentence } from "../../kit/ProblemText";
import { href, navigate } from "../../state/route";
import { Ongoing, WatchLink } from "../../widgets/task/Activity";
import { assigneeNameOf, isBusy } from "../../widgets/task/status";
import { activeRunOf, canResume, progressOf, runStatusOf } from "../../widgets/workflows/status";
import { RequiredWorkflows } from "./Required";
import { ResumeButton } from "./ResumeButton";
import styles from "./Run.module.css";
import { RunQuestion } from "./RunQuestion";

type Props = { task: Task; glance: RunGlance };

const refOf = ({ task, glance }: Props) => ({ project: task.project, id: glance.id });

/**
 * The task's latest run, if it asks a question, or if it stopped early and no agent has continued the task
 * since.
 */
function unfinishedRunOf(task: Task) {
  const { workflow, status } = task;
  if (!workflow) return undefined;
  const isUntouched = status === "in_progress" && !isBusy(task);
  return workflow.asks || (canResume(workflow) && isUntouched) ? workflow : undefined;
}

/** For the task's page: the run that is under way or held up, or else the one that approval waits for. */
export function WorkflowAlert({ task }: { task: Task }) {
  const glance = activeRunOf(task) ?? unfinishedRunOf(task);
  if (!glance) return task.status === "completed" && <RequiredWorkflows task={task} />;
  if (glance.outcome === null) {
    return (
      <WatchLink href={href.run(refOf({ task, glance }))} title="Watch the run">
        <p>
          <b>{glance.workflow}</b> is running
        </p>
        <Ongoing>{progressOf(glance)}</Ongoing>
      </WatchLink>
    );
  }
  return (
    <Caution offers={<RunOffers task={task} glance={glance} />}>
      <b>
        {glance.workflow}: {runStatusOf(glance).title.toLowerCase()}.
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
  const starting = useCommand(props.task);
  return (
    <>
      <Button size="small" onClick={() => navigate(href.run(refOf(props)))}>
        {props.glance.asks ? "Answer" : "Open the run"}
      </Button>
      <ResumeButton {...props} size="small" />
      {props.task.remedy === "start" && (
        <Button size="small" busy={starting.isPending} onClick={() => starting.mutate({ action: "start" })}>
          Give it to {assigneeNameOf(props.task)}
        </Button>
      )}
    </>
  );
}
