import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { DeskCommand, Member, ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { Since } from "../../kit/Clock";
import { ProblemNote, ProblemText } from "../../kit/ProblemText";
import { isSignedOut, SignInButton } from "../../widgets/agents/SignInButton";
import { isOverBudget, RaiseBudgetButton } from "../../widgets/budget/RaiseBudget";
import { PermissionPrompt } from "../../widgets/task/PermissionRequest";
import { Resumption } from "../../widgets/task/Resumption";
import { isBusy, isRunnerLost, pauseOf, STOP_REASONS } from "../../widgets/task/status";

type Props = { project: ProjectId; member: Member };

const useDeskCommand = ({ project, member }: Props) =>
  useMutation({
    mutationFn: (command: DeskCommand) => api.actOnDesk(project, member.name, command),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: keys.members(project) }),
  });

/** Stops a member's busy desk, or resumes one that has stopped. */
export function DeskButton(props: Props) {
  const acting = useDeskCommand(props);
  const { state, resumeAt, problem } = props.member.run;
  if (isOverBudget(problem)) return <RaiseBudgetButton project={props.project} />;
  const remedy = resumeAt === null ? STOP_REASONS[state]?.remedy : "Retry now";
  if (!remedy && !isBusy(props.member)) return null;
  return (
    <Button
      size="small"
      busy={acting.isPending}
      onClick={() => acting.mutate({ action: remedy ? "start" : "stop" })}
    >
      {remedy ?? "Stop"}
    </Button>
  );
}

/**
 * Shows what blocks a member's desk. `offer` is a button for any problem, and `context` follows "asks
 * permission".
 */
export function DeskAlerts({ offer, context, ...props }: Props & { offer?: ReactNode; context?: ReactNode }) {
  const answering = useDeskCommand(props);
  const { run, runner } = props.member;
  const { permissions, problem, resumeAt, silentSince } = run;
  return (
    <>
      {permissions.map((permission) => (
        <PermissionPrompt
          key={permission.id}
          permission={permission}
          answering={answering}
          context={context}
        />
      ))}
      {silentSince !== null && (
        <Caution offers={offer}>
          Silent for <Since at={silentSince} />. It may be stuck, or in a long command.
        </Caution>
      )}
      {resumeAt === null ? (
        <ProblemNote error={problem}>
          {isSignedOut(problem) && !runner ? (
            <>
              <SignInButton name={props.member.agent} />
              {offer}
            </>
          ) : (
            offer
          )}
        </ProblemNote>
      ) : (
        <Caution offers={offer}>
          {pauseOf(run)}. <Resumption run={run} />
          {problem && isRunnerLost(run) && <ProblemText problem={problem} />}
        </Caution>
      )}
    </>
  );
}
