import { useStartTargetCheck, useTargetCheck } from "../../api/targetCheck";
import type { Project, Settings } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { isActive } from "../../widgets/jobs/states";
import { MissingPrograms } from "./MissingPrograms";
import { Section } from "./Section";
import { StopTargetCheck, TargetCheckResult } from "./TargetCheckResult";

type Props = { project: Project; settings: Settings; isEdited: boolean };

/**
 * Runs the setup and checks on the target. Only for trusted commands: suggested and untrusted ones have their
 * own section.
 */
export function TargetCheckSection({ project, settings, isEdited }: Props) {
  const newest = useTargetCheck(project.id);
  const starting = useStartTargetCheck(project.id);
  const { config } = settings;
  const check = newest.data?.stale ? undefined : newest.data;
  const active = isActive(check?.state);
  const canRun = Boolean(config?.worktree.setup) || Object.keys(config?.checks ?? {}).length > 0;
  if (settings.suggested || settings.untrusted || !(canRun || active || settings.missingPrograms))
    return null;

  return (
    <Section
      title="On the target"
      about="Whether the setup and the checks pass before any task changes a file."
    >
      <MissingPrograms settings={settings} />
      {check && <TargetCheckResult project={project.id} check={check} />}
      <ProblemNote error={starting.error ?? newest.error} />
      <ButtonRow>
        {active && <StopTargetCheck project={project.id} />}
        {!active && canRun && (
          <Button
            size="small"
            disabled={isEdited}
            busy={starting.isPending}
            onClick={() => starting.mutate(undefined)}
          >
            Run on {config?.target ?? project.target}
          </Button>
        )}
        {!active && canRun && isEdited && <Dim>Save your changes first.</Dim>}
      </ButtonRow>
    </Section>
  );
}
