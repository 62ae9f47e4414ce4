// The rows of the comparison: what each says about an attempt.

import type { ReactNode } from "react";
import type { Activity, Attempt, JobState } from "../../api/types";
import { Badge, type Tone } from "../../kit/Badge";
import { Dim } from "../../kit/Dim";
import { LineCounts } from "../../kit/LineCounts";
import { Markdown } from "../../kit/Markdown";
import { sentence } from "../../kit/ProblemText";
import { capitalised, plural } from "../../lib/format";
import {
  headlineOf,
  isAllPinned,
  isGathering,
  progressOfEvidence,
  warningsOf,
} from "../../widgets/evidence/glance";
import { ATTEMPT_STATUSES } from "../../widgets/task/attempts";
import { costAndTurns } from "../../widgets/usage";
import styles from "./Comparison.module.css";

/** A fact is empty where there is nothing to say. A row with only those is left out. */
export const FACTS: Record<string, (attempt: Attempt) => ReactNode> = {
  Status: status,
  Result: ({ result }) =>
    result && (
      <div className={styles.result}>
        <Markdown text={result} />
      </div>
    ),
  Checks: checks,
  Evidence: evidence,
  Audit: audit,
  "To read": ({ linesToRead, counts }) =>
    counts.files > 0 && (
      <>
        {plural(linesToRead, "line")} in {plural(counts.files, "file")} <LineCounts {...counts} />
      </>
    ),
  Hunks: ({ counts: { total, unread }, sharedHunks }) =>
    total > 0 && (
      <>
        {total}{" "}
        <Dim>
          · {sharedHunks} shared · {unread} unread
        </Dim>
      </>
    ),
  Cost: ({ usage }) => (usage.turns > 0 ? capitalised(costAndTurns(usage)) : null),
};

const line = (text: string, tone?: Tone) => (
  <p key={text} data-tone={tone}>
    {text}
  </p>
);

const HOLD_UPS: Partial<Record<Activity, string>> = {
  asksPermission: "Asks permission",
  planWaits: "Plan to approve",
  agentSilent: "Silent",
  rateLimited: "Rate limited",
  runnerLost: "Runner lost",
  agentQueued: "Queued",
  settingUp: "Setting up",
};

function status({ status, activity, problem }: Attempt) {
  const { title, tone } = ATTEMPT_STATUSES[status];
  const holdUp = activity && HOLD_UPS[activity];
  return (
    <>
      <Badge tone={holdUp ? "waiting" : tone}>{holdUp ?? title}</Badge>
      {problem && <p>{sentence(problem.message)}</p>}
    </>
  );
}

const CHECKS: Record<JobState, [text: string, tone?: Tone]> = {
  queued: ["Queued"],
  running: ["Running", "accent"],
  passed: ["✓ Pass", "good"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped"],
  skipped: ["No check covers it"],
  untrusted: ["Not trusted", "waiting"],
};

function checks({ checks }: Attempt) {
  if (!checks) return null;
  return checks.stale ? line("Out of date") : line(...CHECKS[checks.state]);
}

function evidence({ evidence }: Attempt) {
  if (!evidence) return null;
  if (evidence.stale) return line("Out of date");
  const headline = isGathering(evidence)
    ? line(progressOfEvidence(evidence), "accent")
    : line(headlineOf(evidence.counts), isAllPinned(evidence) ? "good" : undefined);
  return [headline, ...warningsOf(evidence.counts).map((text) => line(text, "waiting"))];
}

function audit({ audit: { failures, warnings }, counts }: Attempt) {
  if (failures + warnings === 0) return counts.files > 0 && line("No findings");
  return (
    <>
      {failures > 0 && line(plural(failures, "failure"), "bad")}
      {warnings > 0 && line(plural(warnings, "warning"), "waiting")}
    </>
  );
}
