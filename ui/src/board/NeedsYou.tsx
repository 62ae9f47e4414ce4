import { PermissionRequest } from "../actions/PermissionRequest";
import { QuickAction } from "../actions/QuickAction";
import { PERSON, type TaskRef } from "../api/client";
import { useAttention, useProjects } from "../api/queries";
import type { NeedsYou as Needs, ProjectId, ProjectMember, RunGlance, Task } from "../api/types";
import { href } from "../app/route";
import { Dim } from "../components/Dim";
import { ProblemNote, sentence } from "../components/ProblemText";
import { PanelSection } from "../components/SidePanel";
import { nameList, plural } from "../components/wording";
import { ProposedPlan } from "../goals/Plan";
import { Question } from "../messages/Question";
import { PlanProposal } from "../task/PlanProposal";
import { ReviewFailures } from "../task/Reviewers";
import { RunTrouble } from "../task/RunTrouble";
import { failedReviews, haltOf } from "../task/standing";
import { DeskAlerts, DeskButton } from "../team/DeskAlerts";
import { standingOf } from "../workflows/standing";
import { WorkflowNeed } from "../workflows/TaskRun";
import { troubleOf } from "./CardGates";
import styles from "./NeedsYou.module.css";

export const countNeeds = (needs: Needs | undefined) => Object.values(needs ?? {}).flat().length;

/** From all projects. What is of another `project` says which. */
export function NeedsYou({ project }: { project: ProjectId }) {
  const { data: needs, error, isSuccess } = useAttention();
  const projects = useProjects().data ?? [];
  const count = countNeeds(needs);
  const elsewhere = (other: ProjectId) => projects.find(({ id }) => id === other && id !== project)?.name;
  const where = (other: ProjectId) => elsewhere(other) && `, in ${elsewhere(other)}`;
  const name = (task: TaskRef) => `${elsewhere(task.project) ?? ""} #${task.id}`.trim();
  const about = (task: TaskRef, title?: string) => (
    <>
      , for{" "}
      <a className={styles.link} href={href.task(task, "log")} title={title}>
        {name(task)}
      </a>
    </>
  );

  return (
    <PanelSection title={count > 0 ? `Needs you · ${count}` : "Needs you"}>
      <ProblemNote error={count === 0 && error} />
      {isSuccess && count === 0 && (
        <Dim>Nothing right now. Questions, reviews and failures show up here.</Dim>
      )}
      {needs?.desks.map((desk) => (
        <div key={`${desk.project}/${desk.name}`} className={styles.need}>
          <Desk desk={desk} where={where(desk.project)} />
        </div>
      ))}
      {needs?.questions.map((question) => (
        <div key={question.id} className={styles.need}>
          <Question
            question={question}
            context={
              question.task
                ? about({ project: question.project, id: question.task })
                : where(question.project)
            }
          />
        </div>
      ))}
      {needs?.goals.map((goal) => (
        <div key={goal.id} className={styles.need}>
          <ProposedPlan goal={goal} context={where(goal.project)} />
        </div>
      ))}
      {needs?.tasks.map((task) => (
        <div key={task.uuid} className={styles.need}>
          {task.run.permissions.map((permission) => (
            <PermissionRequest
              key={permission.id}
              task={task}
              permission={permission}
              context={about(task, task.title)}
            />
          ))}
          {task.attention === "workflow" && task.workflow ? (
            <HeldUpRun task={task} glance={task.workflow} name={name(task)} />
          ) : (
            task.attention !== "permission" && <Need task={task} name={name(task)} />
          )}
        </div>
      ))}
    </PanelSection>
  );
}

function Desk({ desk, where }: { desk: ProjectMember; where: string | undefined }) {
  const seat = { project: desk.project, member: desk };
  return (
    <>
      {desk.run.permissions.length === 0 && (
        <a className={styles.task} href={href.desk(desk.project, desk.name)}>
          <span>
            <b>{desk.name}</b> is held up at its desk{where}
          </span>
        </a>
      )}
      <DeskAlerts {...seat} context={where} offer={<DeskButton {...seat} />} />
    </>
  );
}

function HeldUpRun({ task, glance, name }: { task: Task; glance: RunGlance; name: string }) {
  return (
    <>
      <a className={styles.task} href={href.run({ project: task.project, id: glance.id })}>
        <span className={styles.title}>
          <b>{name}</b> {task.title}
        </span>
        <span className={styles.reason}>
          {glance.workflow}: {standingOf(glance).title.toLowerCase()}.{" "}
          {!glance.asks && sentence(glance.reason ?? "")}
        </span>
      </a>
      <WorkflowNeed task={task} glance={glance} />
    </>
  );
}

function Need({ task, name }: { task: Task; name: string }) {
  const isPlan = task.attention === "plan";
  const isSilent = task.run.silentSince !== null;
  const trouble = troubleOf(task);
  return (
    <>
      <a
        className={styles.task}
        href={href.task(task, task.attention === "agent" || isPlan ? "log" : "changes")}
      >
        <span className={styles.title}>
          <b>{name}</b> {task.title}
        </span>
        {!isPlan && !isSilent && <span className={styles.reason}>{sentence(reason(task))}</span>}
        {trouble && (
          <span className={styles.reason} data-tone="bad">
            {trouble}
          </span>
        )}
      </a>
      <ReviewFailures task={task} />
      {isPlan ? (
        <PlanProposal task={task} />
      ) : isSilent ? (
        <RunTrouble task={task} />
      ) : (
        <QuickAction task={task} />
      )}
    </>
  );
}

function reason(task: Task): string {
  if (task.attention === "agent")
    return task.run.problem?.message ?? haltOf(task)?.title ?? "The agent has stopped";
  if (task.mergeProblem) return `Merge refused: ${task.mergeProblem.message}`;
  const { unread, total } = task.counts;
  if (task.attention === "merge" && unread > 0 && !task.approvedBy.includes(PERSON))
    return `Approved by ${nameList(task.approvedBy)}, with ${plural(unread, "hunk")} that you have not read`;
  if (task.attention === "merge")
    return troubleOf(task) ? "Approved" : `Approved, and ready for ${task.target}`;
  if (task.waitsForPerson && failedReviews(task).length === 0) return task.waitsForPerson;
  if (unread === 0) return "Waits for your verdict";
  return unread < total
    ? `${unread} of ${plural(total, "hunk")} left to read`
    : `${plural(total, "hunk")} to read`;
}
