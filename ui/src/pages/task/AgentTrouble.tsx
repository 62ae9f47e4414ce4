import { canHandOver, openHandOver } from "../../actions/HandOverDialog";
import { useStart } from "../../actions/useStart";
import { useMembers } from "../../api/queries";
import type { Task, TaskCommand } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { Since } from "../../kit/Clock";
import { ProblemNote, ProblemText } from "../../kit/ProblemText";
import { usePerform } from "../../state/perform";
import { isSignedOut, SignInButton } from "../../widgets/agents/SignInButton";
import { isOverBudget, RaiseBudgetButton } from "../../widgets/budget/RaiseBudget";
import { stopsAllAttempts } from "../../widgets/task/attempts";
import { Resumption } from "../../widgets/task/Resumption";
import { assigneeNameOf, isRunnerLost, pauseOf, stopReasonOf } from "../../widgets/task/status";
import { runUnderWay } from "../../widgets/workflows/status";

const NUDGE = "You have been silent for a while, so I interrupted you. Say where you are, and go on.";

/** Shows why the agent is stuck (a rate limit, a lost runner, silence or a failure), and what can be done about it. */
export function AgentTrouble({ task }: { task: Task }) {
  const performing = usePerform(task);
  const { problem, resumeAt, silentSince } = task.run;
  const run = runUnderWay(task);
  const start = useStart(task, performing.mutate);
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
          {pauseOf(task.run)}. <Resumption run={task.run} />
        </b>
        {problem && <ProblemText problem={isRunnerLost(task.run) ? problem : { ...problem, hint: "" }} />}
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
            {offer(stopsAllAttempts(task) ? "Stop all attempts" : "Stop", { action: "stop" })}
          </>
        }
      >
        <b>{reviewer ?? run?.workflow ?? assigneeNameOf(task)}</b> has been silent for{" "}
        <Since at={silentSince} />. It may be stuck, or in a long command.
      </Caution>
    );
  }
  if (!problem || problem.code === "setup_failed") return null;
  const stopReason = stopReasonOf(task);
  return (
    <ProblemNote error={problem}>
      {/* A workflow's step may have another agent than the task, and a sign-in here does not reach a runner. */}
      {isSignedOut(problem) && !run && !task.runner && <SignInToItsAgent task={task} />}
      {stopReason && (
        <Button size="small" disabled={performing.isPending} onClick={start}>
          {stopReason.remedy}
        </Button>
      )}
      {isOverBudget(problem)
        ? !stopReason && <RaiseBudgetButton project={task.project} task={task.id} />
        : handOver}
    </ProblemNote>
  );
}

function SignInToItsAgent({ task }: { task: Task }) {
  const owner = useMembers(task.project).data?.find(({ name }) => name === task.owner);
  return <SignInButton name={task.agent ?? owner?.agent} />;
}
