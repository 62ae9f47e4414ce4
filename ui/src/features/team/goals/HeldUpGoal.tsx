import { type ReactNode, useState } from "react";
import type { Goal } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { ButtonRow } from "../../../kit/ButtonRow";
import { Dim } from "../../../kit/Dim";
import { plural } from "../../../lib/format";
import { openDialog } from "../../../state/dialogs";
import { MemberDialog } from "../MemberDialog";
import styles from "./Goals.module.css";
import { MessageToLead, Report } from "./Plan";
import { useGoalCommand } from "./useGoal";

/** A goal whose planning can't go on without the person. */
export function HeldUpGoal({ goal, context }: { goal: Goal; context?: ReactNode }) {
  const acting = useGoalCommand(goal);
  const [isWriting, setIsWriting] = useState(false);
  const { activity } = goal;
  const command = (label: string, action: "start" | "stop") => (
    <Button size="small" disabled={acting.isPending} onClick={() => acting.mutate(action)}>
      {label}
    </Button>
  );
  const addLead = () => openDialog(<MemberDialog project={goal.project} newRole="lead" />);

  return (
    <section className={styles.goal} aria-label="A goal that is held up">
      <p className={styles.text} title={goal.text}>
        <b>Goal{context}:</b> {goal.text}
      </p>
      <Dim>{whyHeldUp(goal)}</Dim>
      {activity === "noTasks" && <Report goal={goal} />}
      {isWriting ? (
        <MessageToLead goal={goal} label="What should the lead know?" onDone={() => setIsWriting(false)} />
      ) : (
        <ButtonRow>
          {activity === "noLead" && (
            <Button size="small" onClick={addLead}>
              Add a lead…
            </Button>
          )}
          {activity === "noTasks" && (
            <Button size="small" onClick={() => setIsWriting(true)}>
              Reply…
            </Button>
          )}
          {activity === "noTasks" && command("Try again", "start")}
          {activity === "leadStopped" && command("Resume", "start")}
          {command("Stop the goal", "stop")}
        </ButtonRow>
      )}
    </section>
  );
}

function whyHeldUp({ activity, tasks }: Goal) {
  if (activity === "noTasks") return "The lead made no task.";
  const cause = activity === "noLead" ? "The team has no lead" : "The lead was stopped";
  const soFar = tasks.length > 0 ? ` It has ${plural(tasks.length, "task")} so far.` : "";
  return `${cause}, and the plan is not finished.${soFar}`;
}
