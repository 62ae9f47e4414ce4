import { PERSON } from "../api/client";
import { useDraft } from "../api/drafts";
import { useDiff, useSettings } from "../api/queries";
import type { Diff, TaskDetail } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { plural } from "../components/wording";
import { afterApproval } from "../merging/request";
import { doerOf, openThreads } from "../task/standing";
import { approval, approveLabel, leavesNothing } from "./approval";
import { type Job, useDialogJob } from "./perform";
import { Summary } from "./Summary";

/** `shown` is the diff that was on screen when the dialog opened. The verdict is on its revision. */
type Props = { task: TaskDetail; shown: Diff };

export function RequestChangesDialog({ task, shown }: Props) {
  const { message, setMessage, send, busy, error } = useVerdict(task, "task:requestChanges");
  const threads = openThreads(task);
  const hasFeedback = message.trim() !== "" || shown.counts.rejected > 0 || threads.length > 0;
  const rejected = useWholeDiff(task, shown).files.flatMap(({ path, hunks }) =>
    hunks
      .filter((hunk) => hunk.decision === "rejected")
      .map(({ id, kind, newStart, reason }) => ({
        id,
        place: kind === "lines" ? `${path}:${Math.max(newStart, 1)}` : path,
        remark: reason,
      })),
  );

  return (
    <Dialog
      title="Request changes"
      onClose={closeDialog}
      onSubmit={() => send({ commands: [{ action: "requestChanges", message, revision: shown.revision }] })}
      footer={
        <SubmitButtons busy={busy} disabled={!hasFeedback}>
          Request changes
        </SubmitButtons>
      }
    >
      <Field
        label={doerOf(task) ? `Message to ${doerOf(task)}` : "Message"}
        note={!hasFeedback && "Say what to change, or reject a hunk or leave a comment first."}
      >
        {(id) => (
          <TextArea id={id} rows={4} value={message} onChange={(event) => setMessage(event.target.value)} />
        )}
      </Field>
      <Summary title={`${plural(rejected.length, "rejected hunk")} will be taken out`} items={rejected} />
      <Summary
        title={`${plural(threads.length, "open thread")} will be passed on`}
        items={threads.map(({ id, file, line, text }) => ({
          id,
          place: file && line ? `${file}:${line}` : (file ?? "task"),
          remark: text,
        }))}
      />
      <ProblemNote error={error} />
    </Dialog>
  );
}

export function ApproveDialog({ task, shown, andMerge }: Props & { andMerge: boolean }) {
  const { message, setMessage, send, busy, error } = useVerdict(task, "task:approve");
  const unreadFiles = useWholeDiff(task, shown)
    .files.map(({ path, hunks }) => ({
      path,
      unread: hunks.filter((hunk) => hunk.decidedBy !== PERSON && hunk.decision !== "rejected").length,
    }))
    .filter(({ unread }) => unread > 0);
  const unread = unreadFiles.reduce((sum, file) => sum + file.unread, 0);
  const automatic = afterApproval(task, useSettings(task.project).data?.config);
  const label = approveLabel(shown.counts, automatic ?? (andMerge ? "merge" : undefined));

  return (
    <Dialog
      title={andMerge ? `Approve #${task.id} and merge it into ${task.target}` : `Approve #${task.id}`}
      onClose={closeDialog}
      onSubmit={() => send(approval(task, shown, andMerge, message))}
      footer={<SubmitButtons busy={busy}>{label}</SubmitButtons>}
    >
      {leavesNothing(shown.counts) && <p>No change is left to merge, so approving closes the task.</p>}
      <Summary
        title={`${plural(unread, "hunk")} that you haven't read will go in`}
        items={unreadFiles.map(({ path, unread }) => ({
          id: path,
          place: path,
          remark: plural(unread, "hunk"),
        }))}
      />
      <Summary
        title="Not in the diff, and will not be merged"
        items={shown.warnings.map(({ path, message }) => ({ id: path, place: path, remark: message }))}
      />
      <Field label="Comment, if any">
        {(id) => <TextArea id={id} value={message} onChange={(event) => setMessage(event.target.value)} />}
      </Field>
      <ProblemNote error={error} />
    </Dialog>
  );
}

/** The message is a draft until the verdict is recorded, so no refusal loses it. */
function useVerdict(task: TaskDetail, draftKey: string) {
  const [message, setMessage] = useDraft(task, draftKey);
  const { submit, busy, error } = useDialogJob(task);
  const send = ({ commands, done }: Job) =>
    submit({
      commands,
      done(result) {
        setMessage("");
        done?.(result);
      },
    });
  return { message, setMessage, send, busy, error };
}

/** The diff on screen may be only what changed since the last review, but a verdict is on all of it. */
function useWholeDiff(task: TaskDetail, shown: Diff): Diff {
  const whole = useDiff(task).data;
  return shown.from === null ? shown : (whole ?? shown);
}
