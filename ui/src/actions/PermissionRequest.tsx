import type { ReactNode } from "react";
import { useCommand } from "../api/queries";
import type { DeskCommand, Permission, Task } from "../api/types";
import { Button } from "../components/Button";
import { linesWithSigns } from "../diff/model/spans";
import styles from "./PermissionRequest.module.css";

type Props = { permission: Permission; context?: ReactNode };

type Answer = Extract<DeskCommand, { action: "answerPermission" }>;

export function PermissionRequest({ task, ...props }: Props & { task: Task }) {
  return <PermissionPrompt {...props} answering={useCommand(task)} />;
}

/** The whole of what would run is shown, since that is what the person answers for. */
export function PermissionPrompt({
  permission: { id, member, title, detail, rule },
  context,
  answering,
}: Props & { answering: { mutate: (answer: Answer) => void; isPending: boolean } }) {
  const answer = (allow: boolean, always = false) =>
    answering.mutate({ action: "answerPermission", id, allow, always });
  const addsDetail = detail !== null && !title.includes(detail);
  return (
    <div className={styles.request}>
      <p>
        <b>{member}</b> asks permission{context}
      </p>
      {addsDetail && <p className={styles.title}>{linesWithSigns(title)}</p>}
      <pre className={styles.detail}>{linesWithSigns(addsDetail ? detail : title)}</pre>
      <div className={styles.answers}>
        <Button variant="primary" size="small" disabled={answering.isPending} onClick={() => answer(true)}>
          Allow
        </Button>
        <Button size="small" disabled={answering.isPending} onClick={() => answer(true, true)}>
          Always allow
        </Button>
        <Button size="small" disabled={answering.isPending} onClick={() => answer(false)}>
          Deny
        </Button>
      </div>
      <p className={styles.rule}>
        “Always” covers exactly <code>{linesWithSigns(rule)}</code>
      </p>
    </div>
  );
}
