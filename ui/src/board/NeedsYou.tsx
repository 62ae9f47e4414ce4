import { PermissionRequest } from "../actions/PermissionRequest";
import { QuickAction } from "../actions/QuickAction";
import { useAttention, useProjects } from "../api/queries";
import type { ProjectId, Task } from "../api/types";
import { href } from "../app/route";
import { Dim } from "../components/Dim";
import { ProblemNote, sentence } from "../components/ProblemText";
import { PanelSection } from "../components/SidePanel";
import { plural } from "../components/wording";
import { PlanProposal } from "../task/PlanProposal";
import { RunTrouble } from "../task/RunTrouble";
import { haltOf } from "../task/standing";
import { troubleOf } from "./CardGates";
import styles from "./NeedsYou.module.css";

/** From all projects. A task of another `project` says which. */
export function NeedsYou({ project }: { project: ProjectId }) {
  const { data, error, isSuccess } = useAttention();
  const tasks = data?.tasks ?? [];
  const projects = useProjects().data ?? [];
  const name = (task: Task) =>
    `${projects.find(({ id }) => id === task.project && id !== project)?.name ?? ""} #${task.id}`.trim();

  return (
    <PanelSection title={tasks.length > 0 ? `Needs you · ${tasks.length}` : "Needs you"}>
      <ProblemNote error={!tasks.length && error} />
      {isSuccess && tasks.length === 0 && (
        <Dim>Nothing right now. Permissions, reviews and failures show up here.</Dim>
      )}
      {tasks.map((task) => (
        <div key={task.uuid} className={styles.need}>
          {task.attention === "permission" ? (
            <Requests task={task} name={name(task)} />
          ) : (
            <Need task={task} name={name(task)} />
          )}
        </div>
      ))}
    </PanelSection>
  );
}

function Requests({ task, name }: { task: Task; name: string }) {
  const context = (
    <>
      , for{" "}
      <a className={styles.link} href={href.task(task, "log")} title={task.title}>
        {name}
      </a>
    </>
  );
  return task.run.permissions.map((permission) => (
    <PermissionRequest key={permission.id} task={task} permission={permission} context={context} />
  ));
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
  if (task.attention === "merge")
    return troubleOf(task) ? "Approved" : `Approved, and ready for ${task.target}`;
  const { unread, total } = task.counts;
  if (task.waitsForPerson) return task.waitsForPerson;
  if (unread === 0) return "Waits for your verdict";
  return unread < total
    ? `${unread} of ${plural(total, "hunk")} left to read`
    : `${plural(total, "hunk")} to read`;
}
