import { X } from "lucide-react";
import type { Hunk } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { Markdown } from "../../../kit/Markdown";
import { type DraftPlace, draftKey } from "../../../state/draftKeys";
import { useDraft } from "../../../state/drafts";
import { Composer } from "../../../widgets/Composer";
import { displayName } from "../../../widgets/names";
import { placeName } from "../../../widgets/threads/Quote";
import { askingOwner, postDraft } from "../../../widgets/threads/sending";
import type { Block } from "../model/blocks";
import { hunksOf, isRead, restOf } from "../model/decisions";
import { useReview } from "../state/useReview";
import styles from "./Notes.module.css";

export function DraftNote({ place, detached }: { place: DraftPlace; detached: boolean }) {
  const { task, diff, drafts } = useReview();
  const { file, lines, revision } = place;
  const key = draftKey(place);
  const where = placeName(file, lines?.first ?? null, lines?.last ?? null);

  async function send(text: string) {
    await postDraft(task, key, text);
    drafts.close(key);
  }

  return (
    <div className={styles.draft} data-draft={key} onFocusCapture={() => drafts.focused(key)}>
      <Composer
        task={task}
        draftKey={key}
        label={`Comment on ${where}`}
        placeholder="Comment. Markdown works"
        submitLabel="Send comment"
        autoFocus={drafts.wantsFocus === key}
        onSubmit={send}
        alternative={askingOwner(task, key, () => drafts.close(key))}
        onCancel={() => drafts.close(key)}
      >
        <code className={styles.where}>
          {where}
          {lines?.side === "old" && " (old)"}
          {revision !== diff.revision && ` in revision ${revision}`}
          {detached && lines && `  ${lines.code}`}
        </code>
      </Composer>
    </div>
  );
}

/** A reason that was typed, and never sent. `block` is the one that it is shown in. */
export function UnsentReasonNote({ place, block }: { place: DraftPlace; block: Block | null }) {
  const { task, diff, reasons, canDecide } = useReview();
  const [text, setText] = useDraft(task, draftKey(place));
  const own = hunksOf(diff.files).filter(({ id }) => id === place.reasonFor);
  const hunks = own.length > 0 ? own : restOf(block?.hunks ?? []);
  return (
    <div className={styles.reason} role="note" aria-label="Unsent reason">
      <b>Unsent reason{own.length === 0 && ", for an earlier version"}</b>
      <Markdown text={text} />
      {canDecide && hunks.length > 0 && (
        <Button size="small" onClick={() => reasons.askWhy(place.file, hunks)}>
          Reject with it…
        </Button>
      )}
      <Button variant="quiet" size="small" onClick={() => setText("")}>
        Discard
      </Button>
    </div>
  );
}

/** A rejection's reason. Hunks of a block that have the same reason share one note. */
export function ReasonNote({ hunk, block }: { hunk: Hunk; block: Block | null }) {
  const { reasons, canDecide } = useReview();
  const reason = hunk.reason ?? "";
  const rejected = hunk.decision === "rejected";

  function edit({ path, hunks }: Block) {
    const sharing = hunks.filter((other) => other.reason === reason && other.decision === "rejected");
    reasons.askWhy(path, sharing, { text: reason });
  }

  return (
    <div className={styles.reason}>
      {rejected && <X size={14} />}
      <b>{displayName(hunk.decidedBy ?? "")}</b>
      <Markdown text={reason} />
      {canDecide && rejected && isRead(hunk) && block && (
        <Button variant="quiet" size="small" aria-label="Edit the reason" onClick={() => edit(block)}>
          Edit
        </Button>
      )}
    </div>
  );
}
