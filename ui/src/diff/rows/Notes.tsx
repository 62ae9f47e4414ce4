import { X } from "lucide-react";
import { saveDraft } from "../../api/drafts";
import type { Hunk } from "../../api/types";
import { Button } from "../../components/Button";
import { Composer } from "../../components/Composer";
import { Markdown } from "../../components/Markdown";
import { displayName } from "../../components/wording";
import { placeName } from "../../threads/Quote";
import { postComment } from "../../threads/sending";
import type { Block } from "../model/blocks";
import { isRead } from "../model/decisions";
import { type DraftPlace, draftKey } from "../model/places";
import { reasonKey } from "../state/useActions";
import { useReview } from "../state/useReview";
import styles from "./Notes.module.css";

export function DraftNote({ place, detached }: { place: DraftPlace; detached: boolean }) {
  const { task, diff, drafts } = useReview();
  const { file, lines, revision } = place;
  const key = draftKey(place);
  const where = placeName(file, lines?.first ?? null, lines?.last ?? null);

  async function send(text: string) {
    await postComment(task, {
      text,
      file,
      revision,
      side: lines?.side,
      line: lines?.first,
      endLine: lines?.last,
    });
    drafts.close(key);
  }

  return (
    <div className={styles.draft} onFocusCapture={() => drafts.focused(key)}>
      <Composer
        task={task}
        draftKey={key}
        label={`Comment on ${where}`}
        placeholder="Comment. Markdown works"
        submitLabel="Send comment"
        autoFocus={drafts.wantsFocus === key}
        onSubmit={send}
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

/** One note serves the hunks of a block that share their reason. */
export function ReasonNote({ hunk, block }: { hunk: Hunk; block: Block | null }) {
  const { task, actions, canDecide } = useReview();
  const reason = hunk.reason ?? "";
  const rejected = hunk.decision === "rejected";

  function edit({ path, hunks }: Block) {
    const sharing = hunks.filter((other) => other.reason === reason && other.decision === "rejected");
    saveDraft(task, { key: reasonKey(sharing), text: reason });
    actions.askWhy(path, sharing);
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
