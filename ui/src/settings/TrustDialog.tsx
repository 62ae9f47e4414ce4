import { useSettings } from "../api/queries";
import type { ProjectId } from "../api/types";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { closeDialog, openDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { Unavailable } from "../components/States";
import { SubmitButtons } from "../components/SubmitButtons";
import { CommandList } from "./CommandList";
import { useTrust } from "./saving";

type Props = { project: ProjectId; done?: () => void };

export const openTrust = (project: ProjectId, done?: () => void) =>
  openDialog(<TrustDialog project={project} done={done} />);

export const TrustButton = ({ project, done }: Props) => (
  <Button size="small" onClick={() => openTrust(project, done)}>
    Trust…
  </Button>
);

export function TrustDialog({ project, done }: Props) {
  const query = useSettings(project);
  const trusting = useTrust(project);
  // What was read earlier may be from before the refusal that led here.
  const settings = query.isFetchedAfterMount ? query.data : undefined;

  function finish() {
    closeDialog();
    done?.();
  }

  return (
    <Dialog
      title="Trust this project's commands?"
      onClose={closeDialog}
      onSubmit={() =>
        settings?.untrusted ? trusting.mutate(settings.untrusted, { onSuccess: finish }) : finish()
      }
      footer={
        <SubmitButtons busy={trusting.isPending} disabled={!settings?.config}>
          {settings?.config && !settings.untrusted ? "Continue" : "Trust these commands"}
        </SubmitButtons>
      }
    >
      {!settings && <Unavailable query={query} />}
      {settings?.config && (
        <>
          <p>
            {settings.untrusted
              ? "They are from muster.toml. Commands run as you, and only some in the sandbox. Muster asks again if any of this changes."
              : "They are trusted already."}
          </p>
          <CommandList config={settings.config} />
        </>
      )}
      <ProblemNote error={trusting.error ?? settings?.problem} />
    </Dialog>
  );
}
