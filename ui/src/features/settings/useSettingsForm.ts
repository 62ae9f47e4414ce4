import { useState } from "react";
import { useSaveSettings } from "../../api/settings";
import type { Project, Settings } from "../../api/types";
import { toProblem } from "../../lib/problem";
import { showNotice } from "../../lib/toast";
import { useForm } from "../../state/forms";
import { type Form, inPlainWords, toConfig, toForm } from "./form";

/** After this refusal the file is read again. */
const FILE_CHANGED = {
  code: "stale_settings",
  message: "muster.toml has changed since you began to edit.",
  hint: "The fields that you edited have your values, and the others have the file's. Look them over, then save.",
};

/**
 * Only the edited fields are kept, until they are saved or discarded. So leaving the page loses nothing, and
 * a change made to the file meanwhile shows in every other field.
 */
export function useSettingsForm(project: Project, settings: Settings | undefined) {
  const draft = useForm<Partial<Form>>(
    `settings.${project.path}`,
    settings?.config ? toForm(settings.config) : {},
  );
  const [error, setError] = useState<unknown>();
  const saving = useSaveSettings(project.id);
  if (!settings?.config) return undefined;

  const { config, version } = settings;
  const form = { ...toForm(config), ...draft.edits };
  const canSave = draft.isEdited && draft.clashes.length === 0;

  function discard() {
    draft.discard();
    setError(undefined);
  }

  async function save() {
    if (!canSave || saving.isPending) return;
    try {
      await saving.mutateAsync({ config: toConfig(form, config), version });
      discard();
      showNotice("Saved muster.toml");
    } catch (refusal) {
      const problem = toProblem(refusal);
      setError(problem.code === FILE_CHANGED.code ? FILE_CHANGED : inPlainWords(problem));
    }
  }

  return {
    form,
    draft,
    edit: draft.edit,
    isEdited: draft.isEdited,
    canSave,
    isSaving: saving.isPending,
    error,
    save,
    discard,
  };
}
