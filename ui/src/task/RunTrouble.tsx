import { canHandOver, openHandOver } from "../actions/HandOverDialog";
import { usePerform } from "../actions/perform";
import type { Task, TaskCommand } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { Caution } from "../components/Caution";
import { Since, Until } from "../components/Clock";
import { ProblemNote, ProblemText } from "../components/ProblemText";
import { runUnderWay } from "../workflows/standing";
import { doerOf, haltOf } from "./standing";

const NUDGE = "You have been silent for a while, so I interrupted you. Say where you are, and go on.";

/** Why the agent is not getting on, if it isn't, and what can be done about that. */
export function RunTrouble({ task }: { task: Task }) {
  const performing = usePerform(task);
  const { problem, resumeAt, silentSince } = task.run;
  const run = runUnderWay(task);
  const offer = (label: string, command: TaskCommand) => (
    <Button
      size="small"
      disabled={performing.isPending}
      onClick={() => performing.mutate({ commands: [command] })}
    >
      {label}
    </Button>
  );
  const handOver = !run && canHandOver(task) && (
    <Button size="small" onClick={() => openHandOver(task)}>
      Hand over…
    </Button>
  );

  if (resumeAt !== null) {
    return (
      <Caution
        offers={
          <>
            {offer("Retry now", { action: "start" })}
            {handOver}
          </>
        }
      >
        <b>
          Rate limited. Resumes in <Until at={resumeAt} />
        </b>
        {problem && <ProblemText problem={{ ...problem, hint: "" }} />}
      </Caution>
    );
  }
  if (silentSince !== null) {
    const reviewer = task.reviewerRuns.find(({ run }) => run.silentSince !== null)?.name;
    return (
      <Caution
        offers={
          <>
            {!reviewer &&
              !run &&
              offer("Interrupt and ask", { action: "followUp", text: NUDGE, interrupt: true })}
            {offer("Stop", { action: "stop" })}
          </>
        }
      >
        <b>{reviewer ?? run?.workflow ?? doerOf(task)}</b> has been silent for <Since at={silentSince} />. It
        may be stuck, or in a long command.
      </Caution>
    );
  }
  if (!problem || problem.code === "setup_failed") return null;
  const halt = haltOf(task);
  return (
    <ProblemNote error={problem}>
      {halt && offer(halt.remedy, { action: "start" })}
      {problem.code === "budget_spent" ? (
        <Button size="small" onClick={() => navigate(href.settings(task.project))}>
          Budgets
        </Button>
      ) : (
        handOver
      )}
    </ProblemNote>
  );
}
