import { useEffect, useEffectEvent } from "react";
import { useSettings } from "../api/queries";
import type { Project } from "../api/types";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Copyable } from "../components/Copyable";
import { ProblemNote } from "../components/ProblemText";
import { Unavailable } from "../components/States";
import { chordOf } from "../keys/chord";
import { ProjectBar } from "../projects/ProjectBar";
import { Contents } from "./Contents";
import { DiskSection } from "./DiskSection";
import { RepositorySection } from "./RepositorySection";
import { ReviewersSection } from "./ReviewersSection";
import { RulesSection } from "./RulesSection";
import { Section } from "./Section";
import styles from "./Settings.module.css";
import { CommandsOffer, offerTitle } from "./SettingsOffer";
import {
  AgentSettings,
  BudgetSettings,
  ChecksSettings,
  MergeSettings,
  RunSettings,
  WorktreeSettings,
} from "./sections";
import { useSettingsForm } from "./useSettingsForm";
import { WorkflowSettings } from "./WorkflowSettings";

const OVERTAKEN = {
  code: "stale_settings",
  message: "muster.toml has changed since you began to edit.",
  hint: "The fields that you edited have your values, and the others have the file's. Look them over, then save.",
};

export function SettingsPage({ project }: { project: Project }) {
  const query = useSettings(project.id);
  const settings = query.data;
  const editing = useSettingsForm(project, settings);
  useSaveKey(editing?.save);
  const problem = editing?.error ?? (editing?.isOvertaken && OVERTAKEN);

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
          disabled={!editing?.isEdited}
          busy={editing?.isSaving}
          onClick={editing?.save}
        >
          Save
        </Button>
      </ProjectBar>
      {editing && <Contents />}
      {Boolean(problem) && (
        <div className={styles.problem}>
          <ProblemNote error={problem} />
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
              <WorktreeSettings {...editing} />
              <RunSettings {...editing} />
              <MergeSettings {...editing} project={project} />
              <ReviewersSection project={project.id} />
              <WorkflowSettings {...editing} project={project.id} />
              <BudgetSettings {...editing} />
              <AgentSettings {...editing} />
            </>
          )}
          <RulesSection project={project.id} />
          <Section title="File" about="Saving keeps its comments. Commit it to share these settings.">
            <ProblemNote error={settings.problem}>
              <Button size="small" busy={query.isFetching} onClick={() => query.refetch()}>
                Read it again
              </Button>
            </ProblemNote>
            <Copyable text={settings.path} what="the path" />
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

/** Unlike a hotkey, it works while the person types. */
function useSaveKey(save: (() => void) | undefined) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (chordOf(event) === "Mod+Enter" && !event.defaultPrevented) save?.();
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
