import type { AuditFinding, Task } from "../../api/types";
import { showInDiff } from "../../state/showDiff";
import { findingKey } from "./audit";

export function showFinding(task: Task, finding: AuditFinding | undefined) {
  showInDiff(task, finding && { rowKey: findingKey(finding), file: finding.file });
}
