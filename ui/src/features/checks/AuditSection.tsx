import { useState } from "react";
import type { AuditFinding, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { sentence } from "../../kit/ProblemText";
import { PanelRow, PanelSection } from "../../kit/SidePanel";
import { plural } from "../../lib/format";
import styles from "../../widgets/findings/Audit.module.css";
import { findingKey, iconOf } from "../../widgets/findings/audit";
import { showFinding } from "../../widgets/findings/showFinding";
import { StatusIcon } from "../../widgets/jobs/StatusIcon";
import { placeName } from "../../widgets/threads/Quote";

const LISTED_AT_FIRST = 6;

export function AuditRow({ task }: { task: Task }) {
  const { failures, warnings } = task.audit;
  const counts = [failures > 0 && plural(failures, "failure"), warnings > 0 && plural(warnings, "warning")];
  return (
    <PanelRow status={counts.filter(Boolean).join(", ") || "nothing open"}>
      <StatusIcon state={failures > 0 ? "failed" : warnings > 0 ? "warning" : "passed"} />
      <span>audit</span>
    </PanelRow>
  );
}

/** Lists the audit's findings. Each links to its place in the diff. */
export function AuditSection({ task, findings }: { task: Task; findings: AuditFinding[] }) {
  const [listed, setListed] = useState(LISTED_AT_FIRST);
  if (findings.length === 0) return null;
  return (
    <PanelSection title="Audit">
      {findings.slice(0, listed).map((finding) => (
        <button
          key={findingKey(finding)}
          type="button"
          className={styles.entry}
          onClick={() => showFinding(task, finding)}
        >
          <StatusIcon state={iconOf(finding)} />
          <span>{sentence(finding.message)}</span>
          <small>
            {finding.waiver !== null && "Waived · "}
            {finding.file ? placeName(finding.file, finding.line, null) : "The whole change"}
          </small>
        </button>
      ))}
      {findings.length > listed && (
        <Button variant="quiet" size="small" onClick={() => setListed(findings.length)}>
          Show {findings.length - listed} more
        </Button>
      )}
    </PanelSection>
  );
}
