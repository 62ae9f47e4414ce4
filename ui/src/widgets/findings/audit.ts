import type { AuditFinding } from "../../api/types";
import type { IconState } from "../jobs/StatusIcon";

/** Includes the line, because findings on identical lines share an id. */
export const findingKey = ({ id, line }: AuditFinding) => `finding ${id} ${line}`;

export const stopsMerge = ({ severity, waiver }: AuditFinding) => severity === "failure" && waiver === null;

export function iconOf(finding: AuditFinding): IconState {
  if (finding.waiver !== null) return "none";
  return stopsMerge(finding) ? "failed" : "warning";
}
