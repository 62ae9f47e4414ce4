import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../../api/client";
import type { AuditFinding, Task } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Button } from "../../../kit/Button";
import { Dim } from "../../../kit/Dim";
import { sentence } from "../../../kit/ProblemText";
import { Composer } from "../../../widgets/Composer";
import styles from "../../../widgets/findings/Audit.module.css";
import { stopsMerge } from "../../../widgets/findings/audit";
import { placeName } from "../../../widgets/threads/Quote";

type Props = { task: Task; finding: AuditFinding; namesPlace: boolean; canWaive: boolean };

/** What the audit found, in the diff. */
export function AuditFindingNote({ task, finding, namesPlace, canWaive }: Props) {
  const { id, file, line, message, waivable, waiver } = finding;
  const [asking, setAsking] = useState(false);
  const withdrawing = useMutation({ mutationFn: () => api.withdrawWaiver(task, id) });

  async function waive(reason: string) {
    await api.waive(task, id, reason);
    setAsking(false);
  }

  return (
    <div className={styles.note} role="note" aria-label="Audit finding">
      <div className={styles.line}>
        {waiver !== null ? (
          <Badge>Waived</Badge>
        ) : stopsMerge(finding) ? (
          <Badge tone="bad">Stops the merge</Badge>
        ) : (
          <Badge tone="waiting">Warning</Badge>
        )}
        <p>
          {sentence(message)} {namesPlace && file && <Dim>{placeName(file, line, null)}</Dim>}
        </p>
        {canWaive && waiver !== null && (
          <Button
            variant="quiet"
            size="small"
            busy={withdrawing.isPending}
            onClick={() => withdrawing.mutate()}
          >
            Withdraw the waiver
          </Button>
        )}
        {canWaive && waivable && waiver === null && !asking && (
          <Button variant="quiet" size="small" onClick={() => setAsking(true)}>
            Waive…
          </Button>
        )}
      </div>
      {waiver !== null && <Dim>{waiver}</Dim>}
      {asking && (
        <Composer
          task={task}
          draftKey={`waiver:${id}`}
          label="Reason to waive"
          placeholder="Why may this pass? The reason is recorded"
          submitLabel="Waive"
          autoFocus
          onSubmit={waive}
          onCancel={() => setAsking(false)}
        />
      )}
    </div>
  );
}
