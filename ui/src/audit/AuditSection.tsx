import { useState } from "react";
import type { Finding, Task } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { sentence } from "../components/ProblemText";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { plural } from "../components/wording";
import { Mark } from "../jobs/Mark";
import { placeName } from "../threads/Quote";
import styles from "./Audit.module.css";
import { findingKey, markOf, soughtFinding } from "./findings";

const LISTED_AT_FIRST = 6;

export function showFinding(task: Task, finding: Finding | undefined) {
  soughtFinding.set(finding ? { key: findingKey(finding), file: finding.file } : null);
  navigate(href.task(task));
}

export function AuditRow({
  task: {
    audit: { failures, warnings },
  },
}: {
  task: Task;
}) {
  const counts = [failures > 0 && plural(failures, "failure"), warnings > 0 && plural(warnings, "warning")];
  return (
    <PanelRow standing={counts.filter(Boolean).join(", ") || "nothing open"}>
      <Mark state={failures > 0 ? "failed" : warnings > 0 ? "warning" : "passed"} />
      <span>audit</span>
    </PanelRow>
  );
}

/** Each finding leads to its place in the diff. */
export function AuditSection({ task, findings }: { task: Task; findings: Finding[] }) {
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
          <Mark state={markOf(finding)} />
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
