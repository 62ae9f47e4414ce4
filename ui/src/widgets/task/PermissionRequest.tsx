import type { ReactNode } from "react";
import { useCommand } from "../../api/queries";
import type { DeskCommand, Permission, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { linesWithSigns } from "../../lib/invisible";
import styles from "./PermissionRequest.module.css";
import { noteAnswer, useHasSettled } from "./settling";

type Props = { permission: Permission; context?: ReactNode };

type Answer = Extract<DeskCommand, { action: "answerPermission" }>;

export function PermissionRequest({ task, ...props }: Props & { task: Task }) {
  return <PermissionPrompt {...props} answering={useCommand(task)} />;
}

/** Shows the whole command, never shortened, because the person is allowing exactly that. */
export function PermissionPrompt({
  permission: { id, member, title, detail, rule, prefix },
  context,
  answering,
}: Props & { answering: { mutate: (answer: Answer) => void; isPending: boolean } }) {
  const disabled = !useHasSettled() || answering.isPending;
  function answer(allow: boolean, always = false) {
    noteAnswer();
    answering.mutate({ action: "answerPermission", id, allow, always });
  }
  const addsDetail = detail !== null && !title.includes(detail);
  return (
    <div className={styles.request}>
      <p>
        <b>{member}</b> asks permission{context}
      </p>
      {addsDetail && <p className={styles.title}>{linesWithSigns(title)}</p>}
      <pre className={styles.detail}>{linesWithSigns(addsDetail ? detail : title)}</pre>
      <div className={styles.answers}>
        <Button variant="primary" size="small" disabled={disabled} onClick={() => answer(true)}>
          Allow
        </Button>
        <Button size="small" disabled={disabled} onClick={() => answer(true, true)}>
          Always allow
        </Button>
        <Button size="small" disabled={disabled} onClick={() => answer(false)}>
          Deny
        </Button>
      </div>
      <p className={styles.rule}>
        {prefix ? (
          <>
            “Always” covers <code>{prefix}</code> with other arguments too, but no second command
          </>
        ) : (
          <>
            “Always” covers exactly <code>{linesWithSigns(rule)}</code>
          </>
        )}
      </p>
    </div>
  );
}
