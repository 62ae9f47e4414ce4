import type { ReactNode } from "react";
import { useSettings } from "../../api/queries";
import { toTrust, useTrust } from "../../api/settings";
import type { Project, ProjectId, Settings } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { PanelSection } from "../../kit/SidePanel";
import { capitalised } from "../../lib/format";
import { usePreference } from "../../state/preferences";
import { href, navigate } from "../../state/route";
import { CommandList } from "../../widgets/trust/CommandList";
import { MissingPrograms } from "./MissingPrograms";
import { SuggestionOffer } from "./SuggestionOffer";

/** The board's panel section for a muster.toml that is broken, untrusted or only suggested. */
export function SettingsOffer({ project }: { project: Project }) {
  const settings = useSettings(project.id).data;
  const [dismissed, dismiss] = usePreference(`offer.${project.path}`);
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

export const offerTitle = (settings: Settings) =>
  settings.untrusted ? `${capitalised(toTrust(settings))} to trust` : "Suggested commands";

type Props = { project: ProjectId; settings: Settings; children?: ReactNode };

/** Offers to trust muster.toml's commands, or else to use guessed ones. `children` are more buttons. */
export function CommandsOffer({ project, settings, children }: Props) {
  const { config, untrusted, suggested } = settings;
  const trusting = useTrust(project);
  if (suggested) {
    return (
      <SuggestionOffer project={project} settings={settings} suggested={suggested}>
        {children}
      </SuggestionOffer>
    );
  }
  if (!config || !untrusted) return null;
  return (
    <>
      <Dim>
        {settings.commandsTrusted
          ? "muster.toml allows more than the defaults do. Those settings don't apply until you trust them."
          : "muster.toml has commands to run, or changes the sandbox. None of it applies until you trust it."}
      </Dim>
      <CommandList config={config} loose={settings.untrustedSettings} />
      <MissingPrograms settings={settings} />
      <ProblemNote error={trusting.error} />
      <ButtonRow>
        <Button size="small" busy={trusting.isPending} onClick={() => trusting.mutate(untrusted)}>
          Trust these {toTrust(settings)}
        </Button>
        {children}
      </ButtonRow>
    </>
  );
}
