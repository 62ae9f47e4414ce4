// The words for a task's evidence as a whole, which the card and the task's page share.

import type { EvidenceCounts, EvidenceGlance } from "../../api/types";
import { plural } from "../../lib/format";

export const isGathering = ({ state }: EvidenceGlance) => state === "queued" || state === "running";

/** Running it again goes on from where it ended. */
export const canGoOn = ({ state, stale }: EvidenceGlance) =>
  !stale && (state === "stopped" || state === "outOfTime");

export const headlineOf = ({ pinned, total }: EvidenceCounts) =>
  `${pinned} of ${plural(total, "hunk")} pinned`;

export function progressOfEvidence({ state, counts: { total, untried } }: EvidenceGlance) {
  if (state === "queued") return "Evidence queued";
  return total > 0 ? `Evidence: ${total - untried} of ${total} tried` : "Gathering evidence";
}

export function warningsOf({ hollow, weakenedTests }: EvidenceCounts): string[] {
  const warnings: string[] = [];
  if (hollow) warnings.push("Tests pass without the change");
  if (weakenedTests > 0) warnings.push(`${plural(weakenedTests, "test")} weakened`);
  return warnings;
}

/** A change of only documents or tests has nothing to show. */
export const isWorthShowing = ({ counts }: EvidenceGlance) =>
  counts.total > 0 || warningsOf(counts).length > 0;

/** Whether a better test would settle something. */
export const hasGaps = (counts: EvidenceCounts) =>
  counts.unpinned + counts.unpinnedFunctions > 0 || warningsOf(counts).length > 0;

/** Whether every hunk of the files as they are now is pinned, with nothing to warn of. */
export const isAllPinned = ({ state, stale, counts }: EvidenceGlance) =>
  state === "finished" && !stale && counts.total > 0 && counts.pinned === counts.total && !hasGaps(counts);

/** "2 unpinned, 1 structural": the hunks that are not pinned. Empty if there are none. */
export function restOf({ unpinned, structural, unknown, untried, unpinnedFunctions }: EvidenceCounts) {
  const parts = [
    unpinned > 0 && `${unpinned} unpinned`,
    structural > 0 && `${structural} structural`,
    unknown > untried && `${unknown - untried} unknown`,
    untried > 0 && `${untried} not tried`,
    unpinnedFunctions > 0 && plural(unpinnedFunctions, "unpinned function"),
  ];
  return parts.filter(Boolean).join(", ");
}
