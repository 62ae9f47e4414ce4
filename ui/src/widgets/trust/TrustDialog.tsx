import { useSettings } from "../../api/queries";
import { toTrust, useTrust } from "../../api/settings";
import type { ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { ProblemNote } from "../../kit/ProblemText";
import { Unavailable } from "../../kit/States";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { closeDialog, openDialog } from "../../state/dialogs";
import { CommandList } from "./CommandList";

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
  // Waits for a fresh read, because cached settings may be from before the refusal that opened this dialog.
  const settings = query.isFetchedAfterMount ? query.data : undefined;

  function finish() {
    closeDialog();
    done?.();
  }

  return (
    <Dialog
      title={`Trust this project's ${toTrust(settings)}?`}
      onClose={closeDialog}
      onSubmit={() =>
        settings?.untrusted ? trusting.mutate(settings.untrusted, { onSuccess: finish }) : finish()
      }
      isLoading={!query.isFetchedAfterMount}
      footer={
        <SubmitButtons busy={trusting.isPending} disabled={!settings?.config}>
          {settings?.config && !settings.untrusted ? "Continue" : `Trust these ${toTrust(settings)}`}
        </SubmitButtons>
      }
    >
      {!settings && <Unavailable query={query} />}
      {settings?.config && (
        <>
          <p>
            {settings.untrusted
              ? "They are from muster.toml. Commands run in the sandbox, or as you where there is none. Muster asks again if any of this changes."
              : "They are trusted already."}
          </p>
          <CommandList config={settings.config} loose={settings.untrustedSettings} />
        </>
      )}
      <ProblemNote error={trusting.error ?? settings?.problem} />
    </Dialog>
  );
}
