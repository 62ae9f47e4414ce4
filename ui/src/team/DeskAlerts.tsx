import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { PermissionPrompt } from "../actions/PermissionRequest";
import { queryClient } from "../api/cache";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { DeskCommand, Member, ProjectId } from "../api/types";
import { Button } from "../components/Button";
import { Caution } from "../components/Caution";
import { Since, Until } from "../components/Clock";
import { ProblemNote } from "../components/ProblemText";
import { HALTS, isBusy } from "../task/standing";

type Props = { project: ProjectId; member: Member };

const useDeskCommand = ({ project, member }: Props) =>
  useMutation({
    mutationFn: (command: DeskCommand) => api.actOnDesk(project, member.name, command),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: keys.members(project) }),
  });

/** Stops a desk that is busy, or sets one going that is not. */
export function DeskButton(props: Props) {
  const acting = useDeskCommand(props);
  const { state, resumeAt } = props.member.run;
  const remedy = resumeAt === null ? HALTS[state]?.remedy : "Retry now";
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

/** What holds a member's desk up. `offer` goes with any trouble, and `context` follows a request's first words. */
export function DeskAlerts({ offer, context, ...props }: Props & { offer?: ReactNode; context?: ReactNode }) {
  const answering = useDeskCommand(props);
  const { permissions, problem, resumeAt, silentSince } = props.member.run;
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
        <ProblemNote error={problem}>{offer}</ProblemNote>
      ) : (
        <Caution offers={offer}>
          Rate limited. Resumes in <Until at={resumeAt} />
        </Caution>
      )}
    </>
  );
}
