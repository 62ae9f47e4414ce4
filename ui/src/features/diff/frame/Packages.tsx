import { useState } from "react";
import type { DependencyChange, Task, VersionChange } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { Dialog } from "../../../kit/Dialog";
import { Dim } from "../../../kit/Dim";
import { Field, Input } from "../../../kit/Field";
import { ProblemNote } from "../../../kit/ProblemText";
import { SubmitButtons } from "../../../kit/SubmitButtons";
import { plural } from "../../../lib/format";
import { withSigns } from "../../../lib/invisible";
import { showNotice } from "../../../lib/toast";
import { closeDialog, openDialog } from "../../../state/dialogs";
import { useForm } from "../../../state/forms";
import { useDialogJob } from "../../../state/perform";
import { verbOf, versionsOf } from "../../../widgets/packages";
import { useReview } from "../state/useReview";
import styles from "./Packages.module.css";

/** The packages that the task changes. They say what its lockfiles' hunks come to. */
export function Packages() {
  const { task, diff, canDecide } = useReview();
  const changes = diff.dependencies;
  if (changes.length === 0) return null;
  const odd = changes.filter(({ concerns }) => concerns.length > 0).length;

  return (
    <details open className={styles.packages} aria-label="Packages">
      <summary>
        <b>{plural(changes.length, "package")}</b>
        {odd > 0 && <span className={styles.concern}>{odd} to look at</span>}
      </summary>
      <ul>
        {changes.map((change) => (
          <li
            key={[change.lockfile, change.manifest, change.name, change.from, change.to].join()}
            aria-label={change.name}
          >
            <div>
              <Change change={change} />
              {change.concerns.map(({ message }) => (
                <p key={message} className={styles.concern}>
                  {withSigns(message)}
                </p>
              ))}
            </div>
            {canDecide && change.declared && (
              <Button
                size="small"
                onClick={() => openDialog(<RejectDialog task={task} name={change.name} changes={changes} />)}
              >
                Reject
              </Button>
            )}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Change({ change }: { change: DependencyChange }) {
  const [showsBrought, showBrought] = useState(false);
  const { brings, declared, manifest, lockfile } = change;
  return (
    <>
      <p>
        <Versions change={change} />{" "}
        <span className={styles.file}>in {withSigns(declared ? manifest : (lockfile ?? manifest))}</span>
        {brings.length > 0 && (
          <Button
            variant="quiet"
            size="small"
            aria-expanded={showsBrought}
            onClick={() => showBrought(!showsBrought)}
          >
            with {plural(brings.length, "other package")}
          </Button>
        )}
      </p>
      {showsBrought &&
        brings.map((brought) => (
          <p key={[brought.name, brought.from, brought.to].join()} className={styles.brought}>
            <Versions change={brought} />
          </p>
        ))}
    </>
  );
}

const Versions = ({ change }: { change: VersionChange }) => (
  <>
    {verbOf(change)} <code>{withSigns(change.name)}</code> {withSigns(versionsOf(change))}
  </>
);

function RejectDialog({ task, name, changes }: { task: Task; name: string; changes: DependencyChange[] }) {
  const manifests = new Set(changes.filter((it) => it.declared && it.name === name).map((it) => it.manifest));
  const form = useForm(`form.package.${task.uuid}.${name}`, { reason: "" });
  const { reason } = form.values;
  const { submit, busy, error } = useDialogJob(task);
  function done() {
    form.discard();
    showNotice(`Took ${name} out. Undo puts it back`);
  }

  return (
    <Dialog
      title={`Reject ${withSigns(name)}`}
      onClose={closeDialog}
      onSubmit={() => submit({ commands: [{ action: "rejectPackage", name, reason }], done })}
      footer={
        <SubmitButtons busy={busy} draft={form}>
          Take it out
        </SubmitButtons>
      }
    >
      <Field label="Reason" note="Optional. The owner is told in its next turn.">
        {(id) => (
          <Input
            id={id}
            autoFocus
            value={reason}
            onChange={(event) => form.edit({ reason: event.target.value })}
          />
        )}
      </Field>
      <Dim>
        Its change comes out of {withSigns([...manifests].join(", "))} and the lockfile now. Code that relies
        on it stays as it is.
      </Dim>
      <ProblemNote error={error} />
    </Dialog>
  );
}
