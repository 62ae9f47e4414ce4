import { useEvidence } from "../../api/evidence";
import type { EvidenceGlance, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { ProblemNote, sentence } from "../../kit/ProblemText";
import { PanelRow } from "../../kit/SidePanel";
import { withSigns } from "../../lib/invisible";
import { usePerform } from "../../state/perform";
import { type IconState, StatusIcon } from "../jobs/StatusIcon";
import { isOpen } from "../task/status";
import { evidenceCommands } from "./commands";
import styles from "./Evidence.module.css";
import { hasGaps, headlineOf, isAllPinned, isGathering, restOf, warningsOf } from "./glance";

type Props = { task: Task; glance: EvidenceGlance };

/** Where the task's evidence stands, and what can be done about it. */
export function EvidenceSummary({ task, glance }: Props) {
  const { data, error } = useEvidence(task);
  const performing = usePerform(task);
  const { counts, stale } = glance;
  const details = [
    stale && "The files have changed since.",
    restOf(counts),
    ...(data?.notes ?? []),
    isOpen(task) && data?.unavailable?.message,
  ].filter((text) => typeof text === "string");

  return (
    <div className={styles.summary}>
      <PanelRow status={statusOf(glance)}>
        <StatusIcon state={iconOf(glance)} />
        <span>{titleOf(glance)}</span>
      </PanelRow>
      {warningsOf(counts).map((warning) => (
        <PanelRow key={warning}>
          <StatusIcon state={stale ? "none" : "warning"} />
          <span>{warning}</span>
        </PanelRow>
      ))}
      {[...new Set(details)].filter(Boolean).map((text) => (
        <p key={text} className={styles.detail}>
          {sentence(withSigns(text))}
        </p>
      ))}
      <ProblemNote error={error} />
      <ButtonRow>
        {evidenceCommands(task).map(({ label, job }) => (
          <Button
            key={label}
            size="small"
            disabled={performing.isPending}
            onClick={() => performing.mutate(job)}
          >
            {label}
          </Button>
        ))}
      </ButtonRow>
    </div>
  );
}

function titleOf(glance: EvidenceGlance) {
  if (glance.counts.total > 0) return headlineOf(glance.counts);
  return glance.state === "finished" ? "No hunks of source" : "No results yet";
}

function statusOf({ state, stale, counts: { total, untried } }: EvidenceGlance) {
  if (stale) return "out of date";
  if (state === "running") return total > 0 ? `${total - untried} of ${total} tried` : "running";
  return { queued: "queued", stopped: "stopped", outOfTime: "out of time", finished: undefined }[state];
}

function iconOf(glance: EvidenceGlance): IconState {
  if (isGathering(glance)) return glance.state === "queued" ? "queued" : "running";
  if (isAllPinned(glance)) return "passed";
  return hasGaps(glance.counts) && !glance.stale ? "warning" : "none";
}
