import type { HunkId } from "../../../api/types";
import { openHunkEvidence } from "../../../widgets/evidence/dialogs";
import { MarkLabel } from "../../../widgets/evidence/MarkLabel";
import { markOfHunks } from "../../../widgets/evidence/marks";
import { useReview } from "../state/useReview";
import styles from "./Headers.module.css";

/** Says whether a test would notice if these hunks were wrong. Its header's height is fixed, so it moves no row. */
export function EvidenceMark({ hunks }: { hunks: readonly HunkId[] }) {
  const { task, evidence } = useReview();
  const mark = markOfHunks(evidence.of(hunks));
  if (!mark) return null;
  return (
    <button
      type="button"
      className={styles.evidence}
      title="Show the evidence  T"
      onClick={() => openHunkEvidence(task, hunks)}
    >
      <MarkLabel mark={mark} isStale={evidence.isStale} />
    </button>
  );
}
