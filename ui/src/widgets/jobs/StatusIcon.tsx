import { Check, CircleDashed, Minus, Play, TriangleAlert, X } from "lucide-react";
import type { JobState } from "../../api/types";
import { Spinner } from "../../kit/Spinner";
import styles from "./Jobs.module.css";

export type IconState = JobState | "serving" | "warning" | "none";

const ICONS = {
  passed: { Icon: Check, tone: "good" },
  failed: { Icon: X, tone: "bad" },
  warning: { Icon: TriangleAlert, tone: "waiting" },
  untrusted: { Icon: TriangleAlert, tone: "waiting" },
  serving: { Icon: Play, tone: "accent" },
  queued: { Icon: CircleDashed, tone: "neutral" },
  stopped: { Icon: Minus, tone: "neutral" },
  skipped: { Icon: Minus, tone: "neutral" },
  none: { Icon: Minus, tone: "neutral" },
};

/** An icon for the state of a job, a check or a step. */
export function StatusIcon({ state }: { state: IconState }) {
  const icon = state === "running" ? undefined : ICONS[state];
  return (
    <span className={styles.mark} data-tone={icon?.tone ?? "accent"} role="img" aria-label={state}>
      {icon ? <icon.Icon size={13} /> : <Spinner />}
    </span>
  );
}
