import { useState } from "react";
import { toProblem } from "../api/problem";
import type { Project, Settings } from "../api/types";
import { useRemembered } from "../app/remembered";
import { showNotice } from "../components/toast";
import { changesTo, type Form, inPlainWords, toConfig, toForm } from "./form";
import { useSaveSettings } from "./saving";

/** `version` is the file's when the first of `edits` was made. */
type Unsaved = { version: string; edits: Partial<Form> };

/**
 * Only the edited fields are kept, until they are saved or discarded. So leaving the page loses nothing, and
 * a change made to the file meanwhile shows in every other field.
 */
export function useSettingsForm(project: Project, settings: Settings | undefined) {
  const [kept, keep] = useRemembered(`settings.${project.path}`);
  const [error, setError] = useState<unknown>();
  const saving = useSaveSettings(project.id);
  if (!settings?.config) return undefined;

  const { config, version } = settings;
  const saved = toForm(config);
  const unsaved: Unsaved | undefined = kept ? JSON.parse(kept) : undefined;
  const edits = changesTo(saved, unsaved?.edits ?? {});
  const form = { ...saved, ...edits };
  const isEdited = Object.keys(edits).length > 0;
  const began = unsaved && isEdited ? unsaved.version : version;

  function discard() {
    keep("");
    setError(undefined);
  }

  async function save() {
    if (!isEdited || saving.isPending) return;
    try {
      await saving.mutateAsync({ config: toConfig(form, config), version });
      discard();
      showNotice("Saved muster.toml");
    } catch (refusal) {
      const problem = toProblem(refusal);
      // The file is read again after that one, and `isOvertaken` then tells of it.
      setError(problem.code === "stale_settings" ? undefined : inPlainWords(problem));
    }
  }

  return {
    form,
    edit: (fields: Partial<Form>) => keep(JSON.stringify({ version: began, edits: { ...edits, ...fields } })),
    isEdited,
    isOvertaken: began !== version,
    isSaving: saving.isPending,
    error,
    save,
    discard,
  };
}
