import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { useGoals, useMembers } from "../api/queries";
import type { Goal, GoalState, ProjectId } from "../api/types";
import { useRemembered } from "../app/remembered";
import { Badge, type Tone } from "../components/Badge";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { ProblemNote } from "../components/ProblemText";
import { PanelSection } from "../components/SidePanel";
import { Activity } from "../task/Activity";
import { isBusy, isOpen } from "../task/standing";
import styles from "./Goals.module.css";
import { Plan, Report } from "./Plan";
import { useGoalCommand, useGoalTasks } from "./useGoal";

const STATES: Record<GoalState, { title: string; tone: Tone }> = {
  planning: { title: "Planning", tone: "accent" },
  proposed: { title: "Proposed", tone: "waiting" },
  started: { title: "Under way", tone: "accent" },
  stopped: { title: "Stopped", tone: "neutral" },
  done: { title: "Done", tone: "good" },
};

const hasEnded = ({ state }: Goal) => state === "done" || state === "stopped";

/** The live goals, and the newest once it has ended. A proposed one is under "Needs you". */
export function Goals({ project }: { project: ProjectId }) {
  const { data: goals = [], error } = useGoals(project);
  const [showsAll, setShowsAll] = useState(false);
  const [hidden, setHidden] = useRemembered(`hiddenGoal.${project}`);
  const listed = goals.filter(({ state }) => state !== "proposed").toReversed();
  const isNews = (goal: Goal) => goal === goals.at(-1) && String(goal.createdAt) !== hidden;
  const current = listed.filter((goal) => !hasEnded(goal) || isNews(goal));
  if (listed.length === 0 && !error) return null;

  const past = listed.length - current.length;
  const toggle = past > 0 && (
    <Button variant="quiet" size="small" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
      {past} ended
    </Button>
  );
  return (
    <PanelSection title="Goals" action={toggle}>
      <ProblemNote error={error} />
      {(showsAll ? listed : current).map((goal) => (
        <GoalEntry
          key={goal.id}
          goal={goal}
          onHide={hasEnded(goal) && isNews(goal) ? () => setHidden(String(goal.createdAt)) : undefined}
        />
      ))}
    </PanelSection>
  );
}

function GoalEntry({ goal, onHide }: { goal: Goal; onHide?: () => void }) {
  const tasks = useGoalTasks(goal);
  const acting = useGoalCommand(goal);
  const lead = useMembers(goal.project).data?.find(({ role }) => role === "lead");
  const [open, setOpen] = useState(false);
  const { title, tone } = STATES[goal.state];
  const merged = tasks.filter((task) => task.mergedCommit).length;
  const command = (label: string, action: "start" | "stop") => (
    <Button variant="quiet" size="small" busy={acting.isPending} onClick={() => acting.mutate(action)}>
      {label}
    </Button>
  );

  return (
    <div className={styles.goal}>
      <button type="button" title={goal.text} aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className={open ? undefined : styles.text}>{goal.text}</span>
        <ChevronRight size={13} />
      </button>
      <div className={styles.standing}>
        <Badge tone={tone}>{title}</Badge>
        <Dim>{tasks.length > 0 && goal.state !== "planning" && `${merged} of ${tasks.length} merged`}</Dim>
        {goal.state === "stopped" && tasks.some(isOpen) && command("Start", "start")}
        {!hasEnded(goal) && command("Stop", "stop")}
        {onHide && (
          <Button variant="quiet" size="small" onClick={onHide}>
            Hide
          </Button>
        )}
      </div>
      {goal.state === "planning" && lead && isBusy(lead) && <Activity run={lead.run} />}
      {open ? <Plan goal={goal} /> : goal.state === "done" && <Report goal={goal} />}
    </div>
  );
}
