import type { ReactNode } from "react";
import { useSavePassed, useSaveSettings } from "../../api/settings";
import { useStartTargetCheck, useTargetCheck } from "../../api/targetCheck";
import type { Config, ProjectId, Settings } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { showNotice } from "../../lib/toast";
import { isActive } from "../../widgets/jobs/states";
import { CommandList } from "../../widgets/trust/CommandList";
import { MissingPrograms } from "./MissingPrograms";
import { StopTargetCheck, TargetCheckResult } from "./TargetCheckResult";

type Props = { project: ProjectId; settings: Settings; suggested: Config; children?: ReactNode };

/** Offers guessed commands. They are marked as untried until they have been run on the target. */
export function SuggestionOffer({ project, settings, suggested, children }: Props) {
  const newest = useTargetCheck(project).data;
  const starting = useStartTargetCheck(project);
  const savingAll = useSaveSettings(project);
  const savingPassed = useSavePassed(project);
  const check = newest?.stale ? undefined : newest;
  const active = isActive(check?.state);
  const isTried = check?.state === "passed" || check?.state === "failed";
  const someWork =
    isTried && (check.state === "passed" || check.jobs.some(({ state }) => state === "passed"));
  const announce = (saving: Promise<unknown>) =>
    saving.then(
      () => showNotice("Saved muster.toml"),
      () => {},
    );

  return (
    <>
      <p>
        {!isTried && (
          <>
            <Badge tone="waiting">Untried</Badge>{" "}
          </>
        )}
        <Dim>
          {isTried
            ? "Guessed from the repository's files. Muster runs those that you use for each task."
            : "Guessed from the repository's files. Trying them runs the repository's code on a copy of the target, and saves nothing."}
        </Dim>
      </p>
      <CommandList config={suggested} />
      <MissingPrograms settings={settings} />
      {check && <TargetCheckResult project={project} check={check} />}
      <ProblemNote error={starting.error ?? savingPassed.error ?? savingAll.error} />
      <ButtonRow>
        {someWork && (
          <Button
            size="small"
            busy={savingPassed.isPending}
            onClick={() => announce(savingPassed.mutateAsync())}
          >
            {check.state === "passed" ? "Use these commands" : "Use those that passed"}
          </Button>
        )}
        {active ? (
          <StopTargetCheck project={project} />
        ) : (
          <Button
            size="small"
            variant={someWork ? "quiet" : "plain"}
            busy={starting.isPending}
            onClick={() => starting.mutate(settings.suggestion ?? undefined)}
          >
            {isTried ? "Try again" : "Try them"}
          </Button>
        )}
        {!active && check?.state !== "passed" && (
          <Button
            size="small"
            variant="quiet"
            busy={savingAll.isPending}
            onClick={() => announce(savingAll.mutateAsync({ config: suggested, version: settings.version }))}
          >
            {isTried ? "Save all anyway" : "Save untried"}
          </Button>
        )}
        {children}
      </ButtonRow>
    </>
  );
}
