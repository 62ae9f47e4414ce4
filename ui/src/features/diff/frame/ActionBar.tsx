import { X } from "lucide-react";
import { Button } from "../../../kit/Button";
import { Caution } from "../../../kit/Caution";
import { plural } from "../../../lib/format";
import { withSigns } from "../../../lib/invisible";
import type { ReasonPrompt } from "../../../state/place";
import { Composer } from "../../../widgets/Composer";
import { assigneeNameOf } from "../../../widgets/task/status";
import { isRead } from "../model/decisions";
import type { Picked } from "../model/selection";
import { useReview } from "../state/useReview";
import styles from "./ActionBar.module.css";
import { IconButton } from "./buttons";

/**
 * Floats over the bottom of the diff. It holds the field for a rejection's reason, or the actions for selected
 * lines.
 */
export function ActionBar() {
  const { reasons, selection, canDecide } = useReview();
  if (reasons.prompt && canDecide)
    return <ReasonField key={reasons.prompt.draftKey} prompt={reasons.prompt} />;
  return selection.picked && <LineActions picked={selection.picked} />;
}

function ReasonField({ prompt }: { prompt: ReasonPrompt }) {
  const { task, reasons } = useReview();
  const assignee = assigneeNameOf(task);
  // The field stays, or the rest of what is being typed would be taken for keys that decide hunks.
  const isOutdated = reasons.isOutdated(prompt);
  return (
    <div className={styles.reason}>
      {isOutdated && (
        <Caution>
          The hunk has been edited. Send this as a comment, or press Esc, read it, and press W again.
        </Caution>
      )}
      <Composer
        task={task}
        draftKey={prompt.draftKey}
        label="Reason"
        placeholder={assignee ? `Why? ${assignee} is told when you request changes` : "Why?"}
        submitLabel={isOutdated ? "Send as a comment" : "Reject with this reason"}
        allowEmpty={!isOutdated}
        autoFocus
        onSubmit={(text) => (isOutdated ? reasons.sendAsComment(prompt, text) : reasons.reject(prompt, text))}
        onCancel={() => reasons.dismiss(prompt)}
      >
        <span className={styles.subject}>{withSigns(prompt.subject)}</span>
      </Composer>
    </div>
  );
}

function LineActions({ picked: { path, lines, parts } }: { picked: Picked }) {
  const { task, actions, selection, canDecide } = useReview();
  const amends = parts.every(({ hunk }) => isRead(hunk) && hunk.rejectedLines);
  return (
    <div className={styles.lines} role="toolbar" aria-label="Selected lines">
      <b>{plural(lines.length, "line")}</b>
      {canDecide && parts.length > 0 && (
        <>
          <Button
            size="small"
            keyHint="a"
            title={amends ? undefined : "The hunk's other lines are rejected"}
            onClick={() => actions.decideLines("accepted")}
          >
            {amends ? "Accept these too" : "Accept only these"}
          </Button>
          <Button
            size="small"
            keyHint="r"
            title={amends ? undefined : "The hunk's other lines are accepted"}
            onClick={() => actions.decideLines("rejected")}
          >
            {amends ? "Reject these too" : "Reject only these"}
          </Button>
          <Button size="small" keyHint="w" onClick={actions.askWhyOfLines}>
            Reject and say why
          </Button>
        </>
      )}
      {task.status !== "deleted" && (
        <Button size="small" keyHint="c" onClick={() => actions.commentOn(path, lines)}>
          Comment
        </Button>
      )}
      <IconButton label="Clear the selection" title="Clear the selection  Esc" onClick={selection.clear}>
        <X size={14} />
      </IconButton>
    </div>
  );
}
