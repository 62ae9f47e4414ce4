import { type ReactNode, useState } from "react";
import type { Goal } from "../api/types";
import { href } from "../app/route";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { plural, taskNumbers } from "../components/wording";
import { MessageBox } from "../messages/MessageBox";
import { MessageText } from "../messages/MessageText";
import { useMessages } from "../messages/useMessages";
import { doerOf, stateOf } from "../task/standing";
import styles from "./Goals.module.css";
import { useGoalCommand, useGoalTasks } from "./useGoal";

/** The lead's latest words on a goal. However many they are, the buttons under them stay near. */
export const Report = ({ goal }: { goal: Goal }) =>
  goal.report && (
    <div className={styles.report}>
      <MessageText project={goal.project} text={goal.report} />
    </div>
  );

/** Those words, and the goal's tasks with their owners and order. */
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
                  doerOf(task) ?? "no owner yet",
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

/** A plan that waits for the person to start it. */
export function ProposedPlan({ goal, context }: { goal: Goal; context?: ReactNode }) {
  const acting = useGoalCommand(goal);
  const [changing, setChanging] = useState(false);
  // A reply is what ties a message to this goal, when several are live.
  const replyTo = useMessages(goal.project).messages.findLast((message) => message.goal === goal.id)?.id;
  return (
    <section className={styles.goal} aria-label="The lead's plan">
      <p className={styles.text} title={goal.text}>
        <b>Plan{context}:</b> {goal.text}
      </p>
      <Plan goal={goal} />
      {changing ? (
        <MessageBox
          project={goal.project}
          address={{ to: "lead", replyTo }}
          label="What should change?"
          submitLabel="Send"
          autoFocus
          onDone={() => setChanging(false)}
        />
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
