import { useEffect, useEffectEvent } from "react";
import { useSettings } from "../../api/queries";
import { useRunners } from "../../api/runners";
import type { Project } from "../../api/types";
import { InstalledAgents } from "../../features/agents/InstalledAgents";
import { FirstRunnerButton, RunnerList } from "../../features/runners/RunnerList";
import { Contents } from "../../features/settings/Contents";
import { DiskSection } from "../../features/settings/DiskSection";
import { canHaveEvidence, EvidenceSettings } from "../../features/settings/EvidenceSettings";
import { RepositorySection } from "../../features/settings/RepositorySection";
import { ReviewersSection } from "../../features/settings/ReviewersSection";
import { RulesSection } from "../../features/settings/RulesSection";
import { Section } from "../../features/settings/Section";
import styles from "../../features/settings/Settings.module.css";
import { CommandsOffer, offerTitle } from "../../features/settings/SettingsOffer";
import { StandingRulesSection } from "../../features/settings/StandingRulesSection";
import {
  AgentSettings,
  BudgetSettings,
  ChecksSettings,
  MergeSettings,
  RunSettings,
  WorktreeSettings,
} from "../../features/settings/sections";
import { TargetCheckSection } from "../../features/settings/TargetCheckSection";
import { useSettingsForm } from "../../features/settings/useSettingsForm";
import { WorkflowSettings } from "../../features/settings/WorkflowSettings";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { Copyable } from "../../kit/Copyable";
import { ProblemNote } from "../../kit/ProblemText";
import { Unavailable } from "../../kit/States";
import { chordOf } from "../../lib/chord";
import { Clashes } from "../../widgets/Clashes";
import { ProjectBar } from "../bar/ProjectBar";

export function SettingsPage({ project }: { project: Project }) {
  const query = useSettings(project.id);
  const settings = query.data;
  const editing = useSettingsForm(project, settings);
  const runners = useRunners().data;
  const hasRunners = runners !== undefined && runners.length > 0;
  useSaveKey(editing?.save);

  return (
    <>
      <ProjectBar project={project} page="settings">
        {editing?.isEdited && (
          <>
            <Badge tone="waiting">Not saved</Badge>
            <Button variant="quiet" onClick={editing.discard}>
              Discard
            </Button>
          </>
        )}
        <Button
          variant="primary"
          keyHint="Mod+Enter"
          disabled={!editing?.canSave}
          busy={editing?.isSaving}
          onClick={editing?.save}
        >
          Save
        </Button>
      </ProjectBar>
      {editing && <Contents hasEvidence={canHaveEvidence(settings?.config)} hasRunners={hasRunners} />}
      {editing && (Boolean(editing.error) || editing.draft.clashes.length > 0) && (
        <div className={styles.problem}>
          <ProblemNote error={editing.error} />
          <Clashes form={editing.draft} />
        </div>
      )}
      {settings ? (
        <main className={styles.page}>
          {(settings.untrusted || settings.suggested) && (
            <Section title={offerTitle(settings)}>
              <CommandsOffer project={project.id} settings={settings} />
            </Section>
          )}
          {editing && (
            <>
              <ChecksSettings {...editing} />
              <TargetCheckSection project={project} settings={settings} isEdited={editing.isEdited} />
              <EvidenceSettings {...editing} settings={settings} />
              <WorktreeSettings {...editing} />
              <RunSettings {...editing} />
              <MergeSettings {...editing} project={project} />
              <ReviewersSection project={project.id} />
              <WorkflowSettings {...editing} project={project.id} />
              <BudgetSettings {...editing} />
              <AgentSettings {...editing}>
                <InstalledAgents />
                {runners?.length === 0 && <FirstRunnerButton />}
              </AgentSettings>
            </>
          )}
          {hasRunners && (
            <Section
              title="Runners"
              about="Other places for agents to work. Choose one for a member or a task."
            >
              <RunnerList runners={runners} />
            </Section>
          )}
          <StandingRulesSection project={project.id} />
          <RulesSection project={project.id} />
          <Section title="File" about="Saving keeps its comments. Commit it to share these settings.">
            <ProblemNote error={settings.problem}>
              <Button size="small" busy={query.isFetching} onClick={() => query.refetch()}>
                Read it again
              </Button>
            </ProblemNote>
            <Copyable text={settings.path} what="the path" />
            {settings.branch && (
              <p className={styles.about}>
                Your checkout is on another version of this file. These are the settings of {settings.branch},
                with your uncommitted edits.
              </p>
            )}
          </Section>
          <DiskSection project={project.id} />
          <RepositorySection project={project} />
        </main>
      ) : (
        <Unavailable query={query} />
      )}
    </>
  );
}

/** Saves on Mod+Enter. Unlike a hotkey, this works while the person types. */
function useSaveKey(save: (() => void) | undefined) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (chordOf(event) === "Mod+Enter" && !event.defaultPrevented) save?.();
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
