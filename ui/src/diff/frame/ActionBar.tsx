import { X } from "lucide-react";
import { Button } from "../../components/Button";
import { Composer } from "../../components/Composer";
import { plural } from "../../components/wording";
import { doerOf } from "../../task/standing";
import { isRead } from "../model/decisions";
import type { Picked } from "../model/selection";
import { withSigns } from "../model/spans";
import type { Question } from "../state/useActions";
import { useReview } from "../state/useReview";
import styles from "./ActionBar.module.css";
import { IconButton } from "./buttons";

/** Floats over the foot of the diff: the field for a rejection's reason, or what to do with selected lines. */
export function ActionBar() {
  const { actions, selection } = useReview();
  if (actions.question) return <ReasonField key={actions.question.draftKey} question={actions.question} />;
  return selection.picked && <LineActions picked={selection.picked} />;
}

function ReasonField({ question }: { question: Question }) {
  const { task, actions } = useReview();
  const doer = doerOf(task);
  return (
    <div className={styles.reason}>
      <Composer
        task={task}
        draftKey={question.draftKey}
        label="Reason"
        placeholder={doer ? `Why? ${doer} is told when you request changes` : "Why?"}
        submitLabel="Reject with this reason"
        allowEmpty
        autoFocus
        onSubmit={(reason) => actions.answer(question, reason)}
        onCancel={actions.dismissQuestion}
      >
        <span className={styles.subject}>{withSigns(question.subject)}</span>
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
