// The warnings and choices that are shown when there is no sandbox.

import { useMutation } from "@tanstack/react-query";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import { useSandbox } from "../../api/queries";
import type { Problem, ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { Dialog } from "../../kit/Dialog";
import { ProblemNote, ProblemText } from "../../kit/ProblemText";
import { closeDialog, useCloseIfOpen } from "../../state/dialogs";
import { NO_SANDBOX_HERE, UNCONFINED, UNCONFINED_THERE, useWhyNoSandbox } from "./sandbox";

function useSandboxPolicy() {
  return useMutation({
    mutationFn: (required: boolean) => api.setSandboxPolicy({ required }),
    onSuccess: () => refresh(keys.sandbox),
  });
}

/** Warns that `agent` would run without a sandbox. `subject` starts the warning's sentence, such as "The agent". */
export function NoSandboxNote({
  project,
  agent,
  runner,
  subject,
}: {
  project: ProjectId;
  agent?: string;
  runner?: string;
  subject: string;
}) {
  const why = useWhyNoSandbox(project, agent, runner);
  const status = useSandbox().data;
  if (why === NO_SANDBOX_HERE && status?.problem && status.required) return <MissingSandbox />;
  if (!why) return null;
  return (
    <Caution>
      <b>No sandbox:</b> {why}. {subject} {runner ? UNCONFINED_THERE : UNCONFINED}.
    </Caution>
  );
}

/** Why this machine has no sandbox, with the choice of running without one. Nothing if it has one. */
export function MissingSandbox() {
  const status = useSandbox().data;
  const setting = useSandboxPolicy();
  if (!status?.problem) return null;
  const { problem, required } = status;
  const offer = (
    <Button size="small" busy={setting.isPending} onClick={() => setting.mutate(!required)}>
      {required ? "Run without a sandbox" : "Require the sandbox"}
    </Button>
  );
  return (
    <Caution offers={offer}>
      <ProblemText problem={required ? problem : { message: problem.message, hint: "" }} />
      <p>
        {required
          ? `No agent or command runs until then. With no sandbox, each ${UNCONFINED}.`
          : `You have let agents and commands run without it. Each ${UNCONFINED}.`}
      </p>
    </Caution>
  );
}

/**
 * Shown after a `no_sandbox` refusal. Enter only tries again, so that running without a sandbox takes a
 * deliberate click.
 */
export function NoSandboxDialog({ problem, retry }: { problem: Problem; retry: () => void }) {
  const setting = useSandboxPolicy();
  const closeIfOpen = useCloseIfOpen();
  const goOn = () => closeIfOpen() && retry();
  return (
    <Dialog
      title="This machine has no sandbox"
      onClose={closeDialog}
      onSubmit={goOn}
      footer={
        <>
          <Button busy={setting.isPending} onClick={() => setting.mutate(false, { onSuccess: goOn })}>
            Run without a sandbox
          </Button>
          <Button variant="primary" type="submit">
            Try again
          </Button>
        </>
      }
    >
      <ProblemText problem={problem} />
      <p>With no sandbox, each agent and command {UNCONFINED}. Muster asks only this once.</p>
      <ProblemNote error={setting.error} />
    </Dialog>
  );
}
