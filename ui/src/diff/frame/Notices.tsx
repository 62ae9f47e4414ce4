import type { ReactNode } from "react";
import { usePerform } from "../../actions/perform";
import { Button } from "../../components/Button";
import { withCode } from "../../components/ProblemText";
import { showNotice } from "../../components/toast";
import { capitalised } from "../../components/wording";
import { isOpen } from "../../task/standing";
import { withSigns } from "../model/spans";
import { useReview } from "../state/useReview";
import styles from "./Notices.module.css";

/** What the reader should know about this diff before they trust it. */
export function Notices({ children }: { children: ReactNode }) {
  const { task, diff, whole, scope, setScope, canDecide } = useReview();
  const performing = usePerform(task);
  const { to } = scope;

  function restore(revision: number) {
    const done = () => {
      setScope({});
      showNotice(`Restored revision ${revision}. Undo brings back revision ${whole.revision}`);
    };
    performing.mutate({ commands: [{ action: "restoreRevision", revision }], done });
  }

  return (
    <div className={styles.notices}>
      {children}
      {to !== undefined && (
        <div className={styles.earlier}>
          <p>
            This is revision {to} of {whole.revision}. Hunks are decided in the newest.
          </p>
          {isOpen(task) && (
            <Button size="small" busy={performing.isPending} onClick={() => restore(to)}>
              Restore revision {to}
            </Button>
          )}
          <Button size="small" onClick={() => setScope({})}>
            Show the newest
          </Button>
        </div>
      )}
      {diff.includesUpstream && (
        <p className={styles.warning}>
          Revision {diff.from} conflicts with today's {task.target}, so that branch's own changes show here
          too.
        </p>
      )}
      {diff.warnings.map(({ kind, path, message }) => (
        <div key={kind + path} className={styles.warning}>
          <p>
            {!message.includes(path) && <code>{withSigns(path)}: </code>}
            {withCode(capitalised(withSigns(message)))}
          </p>
          {kind === "withheld" && canDecide && (
            <Button
              size="small"
              disabled={performing.isPending}
              onClick={() => performing.mutate({ commands: [{ action: "include", path }] })}
            >
              Include it
            </Button>
          )}
        </div>
      ))}
    </div>
  );
}
