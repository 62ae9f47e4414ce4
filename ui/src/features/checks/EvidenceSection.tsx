import { useState } from "react";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { PanelSection } from "../../kit/SidePanel";
import { openEvidence } from "../../widgets/evidence/dialogs";
import { isWorthShowing } from "../../widgets/evidence/glance";
import { EvidenceSummary } from "../../widgets/evidence/Summary";

export function EvidenceSection({ task }: { task: Task }) {
  const glance = task.evidence;
  // A new run starts with no counts, and the section must not vanish from under the button that started it.
  const [isShown, setShown] = useState(false);
  if (!isShown && glance && isWorthShowing(glance)) setShown(true);
  if (!glance || !isShown) return null;
  const details = (
    <Button variant="quiet" size="small" onClick={() => openEvidence(task)}>
      Details
    </Button>
  );
  return (
    <PanelSection title={`Evidence on revision ${glance.revision}`} action={details}>
      <EvidenceSummary task={task} glance={glance} />
    </PanelSection>
  );
}
