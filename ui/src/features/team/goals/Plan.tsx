import { type ReactNode, useState } from "react";
import type { Goal } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { ButtonRow } from "../../../kit/ButtonRow";
import { plural } from "../../../lib/format";
import { href } from "../../../state/route";
import { taskNumbers } from "../../../widgets/names";
import { assigneeNameOf, stateOf } from "../../../widgets/task/status";
import { MessageBox } from "../messages/MessageBox";
import { MessageText } from "../messages/MessageText";
import { useMessages } from "../messages/useMessages";
import styles from "./Goals.module.css";
import { useGoalCommand, useGoalTasks } from "./useGoal";

/** The lead's latest report on a goal. Its height is limited, so that the buttons under it stay in view. */
export const Report = ({ goal }: { goal: Goal }) =>
  goal.report && (
    <div className={styles.report}>
      <MessageText project={goal.project} text={goal.report} />
    </div>
  );

/** The lead's report, and the goal's tasks with their owners and order. */
export function Plan({ goal }: { goal: Goal }) {
  const tasks = useGoalTasks(goal);
  return (
    <>
      <Report goal={goal} />
      <ol className={styles.tasks} aria-label="Tasks of the plan">
        {tasks.map((task) => (
          <li key={task.id}>
            <a href={href.task(task)} title={task.description}>
              <b>#{task.id}</b>
              <span>{task.title}</span>
              <small>
                {[
                  assigneeNameOf(task) ?? "no owner yet",
                  task.blockedBy.length > 0 && `after ${taskNumbers(task.blockedBy)}`,
                  goal.state !== "proposed" && stateOf(task).title.toLowerCase(),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </small>
            </a>
          </li>
        ))}
      </ol>
    </>
  );
}

export function MessageToLead({ goal, label, onDone }: { goal: Goal; label: string; onDone: () => void }) {
  // The message is sent as a reply, which tells the lead which goal it is about.
  const replyTo = useMessages(goal.project).messages.findLast(
    (message) => message.goal === goal.id && message.task === null,
  )?.id;
  return (
    <MessageBox
      project={goal.project}
      address={{ to: "lead", replyTo }}
      label={label}
      submitLabel="Send"
      autoFocus
      onDone={onDone}
    />
  );
}

/** A plan that waits for the person to start it. */
export function ProposedPlan({ goal, context }: { goal: Goal; context?: ReactNode }) {
  const acting = useGoalCommand(goal);
  const [changing, setChanging] = useState(false);

  return (
    <section className={styles.goal} aria-label="The lead's plan">
      <p className={styles.text} title={goal.text}>
        <b>Plan{context}:</b> {goal.text}
      </p>
      <Plan goal={goal} />
      {changing ? (
        <MessageToLead goal={goal} label="What should change?" onDone={() => setChanging(false)} />
      ) : (
        <ButtonRow>
          <Button
            variant="primary"
            size="small"
            disabled={acting.isPending}
            onClick={() => acting.mutate("start")}
          >
            Start {plural(goal.tasks.length, "task")}
          </Button>
          <Button size="small" onClick={() => setChanging(true)}>
            Change…
          </Button>
          <Button size="small" disabled={acting.isPending} onClick={() => acting.mutate("stop")}>
            Stop
          </Button>
        </ButtonRow>
      )}
    </section>
  );
}
