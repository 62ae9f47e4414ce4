import { useState } from "react";
import { useDraft } from "../api/drafts";
import type { Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, TextArea } from "../components/Field";
import { LineCounts } from "../components/LineCounts";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { plural } from "../components/wording";
import { announceEnding } from "./afterwards";
import { useDialogJob } from "./perform";

export function MergeDialog({ task }: { task: Task }) {
  const [draft, setDraft] = useDraft(task, "task:merge");
  const [edited, setEdited] = useState(false);
  const message = edited ? draft : draft || task.title;
  const { submit, busy, error } = useDialogJob(task);
  const { files, unread } = task.counts;

  return (
    <Dialog
      title={`Merge #${task.id} into ${task.target}`}
      onClose={closeDialog}
      onSubmit={() => submit({ commands: [{ action: "merge", message }], done: announceEnding })}
      footer={
        <SubmitButtons busy={busy} disabled={!message.trim()}>
          Merge
        </SubmitButtons>
      }
    >
      <Field
        label="Commit message"
        note={
          <>
            One commit, made as you: {plural(files, "file")}, <LineCounts {...task.counts} />
            {unread > 0 && `, with ${plural(unread, "hunk")} that you haven't read`}.
          </>
        }
      >
        {(id) => (
          <TextArea
            id={id}
            rows={4}
            value={message}
            onFocus={({ target }) => target.setSelectionRange(message.length, message.length)}
            onChange={(event) => {
              setEdited(true);
              setDraft(event.target.value);
            }}
          />
        )}
      </Field>
      <ProblemNote error={error} />
    </Dialog>
  );
}
