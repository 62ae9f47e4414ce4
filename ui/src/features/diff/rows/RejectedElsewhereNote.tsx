import type { RejectedElsewhere, Task } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Markdown } from "../../../kit/Markdown";
import { withSigns } from "../../../lib/invisible";
import { href } from "../../../state/route";
import styles from "../../../widgets/findings/Audit.module.css";

/** Stands under lines that the person has rejected in another task. */
export function RejectedElsewhereNote({ task, rejection }: { task: Task; rejection: RejectedElsewhere }) {
  const { line, lastLine, title, reason } = rejection;
  return (
    <div className={styles.note} role="note" aria-label="Rejected in another task">
      <div className={styles.line}>
        <Badge tone="waiting">Rejected before</Badge>
        <p>
          You rejected {line === lastLine ? "this line" : `lines ${line} to ${lastLine}`} in{" "}
          <a href={href.task({ project: task.project, id: rejection.task })}>
            #{rejection.task} {withSigns(title)}
          </a>
        </p>
      </div>
      {reason && <Markdown text={reason} />}
    </div>
  );
}
