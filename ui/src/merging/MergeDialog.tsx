import { useState } from "react";
import { useDialogJob } from "../actions/perform";
import { useDraft } from "../api/drafts";
import { useRemote, useSettings } from "../api/queries";
import type { MergeMethod, Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, Input, Select, TextArea } from "../components/Field";
import { LineCounts } from "../components/LineCounts";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { plural } from "../components/wording";
import { lastChoices, METHODS, messageKey, queueMerge, usualMethod } from "./request";

type Props = {
  task: Task;
  acceptedOnly?: boolean;
  /** Asks for a reason, and merges without the checks, the hooks and the audit. */
  overriding?: boolean;
};

export function MergeDialog({ task, acceptedOnly = false, overriding = false }: Props) {
  const config = useSettings(task.project).data?.config;
  const hasRemote = Boolean(useRemote(task.project).data?.remote);
  const [chosen, choose] = useState(task.mergeProblem ? lastChoices.get(task.uuid)?.method : undefined);
  const wanted = chosen ?? usualMethod(task, config);
  const method = acceptedOnly && wanted === "pull-request" ? "squash" : wanted;
  const offersRequest = !acceptedOnly && (hasRemote || method === "pull-request");

  const [draft, setDraft] = useDraft(task, messageKey(acceptedOnly));
  const [edited, setEdited] = useState(false);
  const message = edited ? draft : draft || (method === "merge" ? `Merge "${task.title}"` : task.title);
  const [reason, setReason] = useState("");
  const { submit, busy, error } = useDialogJob(task);

  function merge() {
    lastChoices.set(task.uuid, { method, acceptedOnly });
    submit({
      commands: [queueMerge({ message, method, acceptedOnly, override: overriding ? reason : undefined })],
    });
  }

  const verb =
    method !== "pull-request" ? "Merge" : task.pullRequest ? "Update pull request" : "Open pull request";
  return (
    <Dialog
      title={`Merge ${acceptedOnly ? "the accepted hunks of " : ""}#${task.id} into ${task.target}`}
      onClose={closeDialog}
      onSubmit={merge}
      footer={
        <SubmitButtons busy={busy} disabled={!message.trim() || (overriding && !reason.trim())}>
          {overriding ? `${verb} anyway` : verb}
        </SubmitButtons>
      }
    >
      {overriding && (
        <Field
          label="Reason to override"
          note="No check, commit hook or audit will stop this merge. The reason is recorded."
        >
          {(id) => <Input id={id} value={reason} onChange={(event) => setReason(event.target.value)} />}
        </Field>
      )}
      <Field label="Commit message" note={<Contents task={task} acceptedOnly={acceptedOnly} />}>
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
      <Field label="Method" note={effectOf(method, task)}>
        {(id) => (
          <Select id={id} value={method} onChange={(event) => choose(event.target.value as MergeMethod)}>
            <option value="squash">{METHODS.squash}</option>
            <option value="merge">{METHODS.merge}</option>
            {offersRequest && <option value="pull-request">{METHODS["pull-request"]}</option>}
          </Select>
        )}
      </Field>
      <ProblemNote error={error} />
    </Dialog>
  );
}

function Contents({ task: { counts }, acceptedOnly }: { task: Task; acceptedOnly: boolean }) {
  if (acceptedOnly) return "The hunks that you accepted land now. The rest stay in the task.";
  return (
    <>
      {plural(counts.files, "file")}, <LineCounts {...counts} />
      {counts.unread > 0 && `, with ${plural(counts.unread, "hunk")} that you haven't read`}.
    </>
  );
}

function effectOf(method: MergeMethod, { target }: Task) {
  if (method === "pull-request")
    return "Pushes one commit to a branch, and uses your gh for the pull request.";
  return method === "merge"
    ? `One commit, and a merge of it into ${target}, made as you.`
    : `One commit on ${target}, made as you.`;
}
