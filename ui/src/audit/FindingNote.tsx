import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import type { Finding, Task } from "../api/types";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Composer } from "../components/Composer";
import { Dim } from "../components/Dim";
import { sentence } from "../components/ProblemText";
import { placeName } from "../threads/Quote";
import styles from "./Audit.module.css";
import { stopsMerge } from "./findings";

type Props = { task: Task; finding: Finding; namesPlace: boolean; canWaive: boolean };

/** What the audit found, in the diff. */
export function FindingNote({ task, finding, namesPlace, canWaive }: Props) {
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
