// What a comment may offer under its text.

import type { Comment, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Spinner } from "../../kit/Spinner";
import { linesWithSigns } from "../../lib/invisible";
import { showNotice } from "../../lib/toast";
import { usePerform } from "../../state/perform";
import { assigneeNameOf } from "../task/status";
import styles from "./Thread.module.css";

/** Applying counts as reading, so text with a hidden character is shown again, with that made visible. */
export function ApplySuggestion({ task, comment }: { task: Task; comment: Comment }) {
  const performing = usePerform(task);
  const text = comment.suggestion ?? "";
  const done = () => showNotice("Applied the suggestion. Undo takes it back");
  return (
    <>
      {linesWithSigns(text) !== text && <pre>{linesWithSigns(text)}</pre>}
      <div className={styles.offer}>
        <Button
          size="small"
          busy={performing.isPending}
          onClick={() =>
            performing.mutate({ commands: [{ action: "applySuggestion", comment: comment.id }], done })
          }
        >
          Apply the suggestion
        </Button>
        {text === "" && <Dim>It removes the lines</Dim>}
      </div>
    </>
  );
}

export function Answering({ task }: { task: Task }) {
  const performing = usePerform(task);
  return (
    <div className={styles.offer}>
      <Spinner />
      <Dim>Waiting for {assigneeNameOf(task)} to answer</Dim>
      <Button
        variant="quiet"
        size="small"
        onClick={() => performing.mutate({ commands: [{ action: "stopAnswering" }] })}
      >
        Stop
      </Button>
    </div>
  );
}
