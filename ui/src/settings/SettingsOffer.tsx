import type { ReactNode } from "react";
import { useSettings } from "../api/queries";
import type { Project, ProjectId, Settings } from "../api/types";
import { useRemembered } from "../app/remembered";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Dim } from "../components/Dim";
import { ProblemNote } from "../components/ProblemText";
import { PanelSection } from "../components/SidePanel";
import { showNotice } from "../components/toast";
import { CommandList } from "./CommandList";
import { useSaveSettings, useTrust } from "./saving";

/** Beside the board: what muster.toml needs from the person, if anything. */
export function SettingsOffer({ project }: { project: Project }) {
  const settings = useSettings(project.id).data;
  const [dismissed, dismiss] = useRemembered(`offer.${project.path}`);
  if (settings?.problem) {
    return (
      <PanelSection title="Settings">
        <ProblemNote error={settings.problem}>
          <Button size="small" onClick={() => navigate(href.settings(project.id))}>
            Open the settings
          </Button>
        </ProblemNote>
      </PanelSection>
    );
  }

  const offer = settings?.untrusted ?? (settings?.suggested && !project.demo ? "suggested" : null);
  if (!settings || !offer || offer === dismissed) return null;
  return (
    <PanelSection title={offerTitle(settings)}>
      <CommandsOffer project={project.id} settings={settings}>
        <Button variant="quiet" size="small" onClick={() => dismiss(offer)}>
          Not now
        </Button>
      </CommandsOffer>
    </PanelSection>
  );
}

export const offerTitle = ({ untrusted }: Settings) =>
  untrusted ? "Commands to trust" : "Suggested commands";

type Props = { project: ProjectId; settings: Settings; children?: ReactNode };

/** The file's own commands to trust, or else guessed ones to use. `children` are more buttons. */
export function CommandsOffer({
  project,
  settings: { config, untrusted, suggested, version },
  children,
}: Props) {
  const trusting = useTrust(project);
  const saving = useSaveSettings(project);
  const shown = untrusted ? config : suggested;
  if (!shown) return null;

  const save = () =>
    saving.mutateAsync({ config: shown, version }).then(
      () => showNotice("Saved muster.toml"),
      () => {},
    );
  return (
    <>
      <Dim>
        {untrusted
          ? "muster.toml has commands that would run as you, or changes the sandbox. None of it applies until you trust it."
          : "Guessed from the repository's files. Using them saves them in muster.toml, and Muster runs them for each task."}
      </Dim>
      <CommandList config={shown} />
      <ProblemNote error={trusting.error ?? saving.error} />
      <ButtonRow>
        <Button
          size="small"
          busy={trusting.isPending || saving.isPending}
          onClick={untrusted ? () => trusting.mutate(untrusted) : save}
        >
          {untrusted ? "Trust these commands" : "Use these commands"}
        </Button>
        {children}
      </ButtonRow>
    </>
  );
}
