import type { Task } from "../../api/types";
import { showNotice } from "../../lib/toast";
import type { Job } from "../../state/perform";
import { assigneeNameOf, isOpen } from "../task/status";
import { canGoOn, hasGaps, isGathering } from "./glance";

/** `label` is for a button beside the evidence, and `fullLabel` for the task's menu and the palette. */
type EvidenceCommand = { label: string; fullLabel: string; job: Job };

/** What can be done about the task's evidence now. */
export function evidenceCommands(task: Task): EvidenceCommand[] {
  const { evidence } = task;
  if (!evidence || !isOpen(task)) return [];
  if (isGathering(evidence)) {
    const job: Job = { commands: [{ action: "stopEvidence" }] };
    return [{ label: "Stop", fullLabel: "Stop gathering evidence", job }];
  }

  const job: Job = { commands: [{ action: "runEvidence" }] };
  const commands = canGoOn(evidence)
    ? [{ label: "Go on", fullLabel: "Go on gathering evidence", job }]
    : [{ label: "Run again", fullLabel: "Gather evidence again", job }];
  const owner = assigneeNameOf(task);
  if (owner && !evidence.stale && hasGaps(evidence.counts)) {
    commands.push({
      label: "Ask for tests",
      fullLabel: "Ask for tests",
      job: { commands: [{ action: "askForTests" }], done: () => showNotice(`Asked ${owner} for tests`) },
    });
  }
  return commands;
}
