import type { KeyboardEvent } from "react";
import { Button } from "../../../kit/Button";
import { Caution } from "../../../kit/Caution";
import { TextArea } from "../../../kit/Field";
import { chordOf, isComposing } from "../../../lib/chord";
import { showNotice } from "../../../lib/toast";
import { type DraftPlace, draftKey } from "../../../state/draftKeys";
import { useDraft } from "../../../state/drafts";
import { usePerform } from "../../../state/perform";
import { useReview } from "../state/useReview";
import styles from "./Notes.module.css";

/** The field in which the person edits a hunk's new lines. Its text is a draft, so it outlasts the hunk. */
export function HunkEditor({ place }: { place: DraftPlace }) {
  const { task, diff, drafts, canDecide } = useReview();
  const key = draftKey(place);
  // A draft always ends in a line end, so that one with no lines is not taken for no draft.
  const [draft, setDraft] = useDraft(task, key);
  const performing = usePerform(task);
  const file = diff.files.find(({ path }) => path === place.file);
  const hunk = file?.hunks.find(({ id }) => id === place.editOf);
  const lines = (hunk?.added ?? "").replaceAll("\r\n", "\n").replace(/\n$/, "");
  const text = draft ? draft.slice(0, -1) : lines;
  const isReady =
    hunk !== undefined && canDecide && (text !== lines || hunk.added.trim() === "") && !performing.isPending;

  function discard() {
    setDraft("");
    drafts.close(key);
  }

  function save() {
    if (!hunk || !isReady) return;
    const done = () => {
      discard();
      showNotice("Saved your edit, as accepted. Undo takes it back");
    };
    performing.mutate({ commands: [{ action: "editHunk", hunk: hunk.id, text: text && `${text}\n` }], done });
  }

  function onKeyDown(event: KeyboardEvent) {
    const chord = isComposing(event.nativeEvent) ? undefined : chordOf(event);
    if (chord !== "Mod+Enter" && chord !== "Escape") return;
    event.preventDefault();
    if (chord === "Mod+Enter") save();
    else if (hunk && text === lines) discard();
    else drafts.close(key);
  }

  return (
    <div className={styles.editor} onFocusCapture={() => drafts.focused(key)}>
      {!hunk && !file?.unloaded && !performing.isPending && (
        <Caution>The hunk has changed since you began. Copy what you need, and edit the new one.</Caution>
      )}
      <TextArea
        aria-label={`New lines of the hunk in ${place.file}`}
        spellCheck={false}
        rows={1}
        value={text}
        readOnly={performing.isPending}
        autoFocus={drafts.wantsFocus === key}
        onChange={(event) => setDraft(`${event.target.value}\n`)}
        onKeyDown={onKeyDown}
      />
      <div className={styles.buttons}>
        <Button variant="quiet" size="small" onClick={discard}>
          Discard
        </Button>
        <Button
          variant={isReady ? "primary" : "plain"}
          size="small"
          keyHint="Mod+Enter"
          disabled={!isReady}
          busy={performing.isPending}
          onClick={save}
        >
          Save and accept
        </Button>
      </div>
    </div>
  );
}
