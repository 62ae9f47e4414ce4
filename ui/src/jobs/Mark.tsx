import { Check, CircleDashed, Minus, Play, TriangleAlert, X } from "lucide-react";
import type { JobState } from "../api/types";
import { Spinner } from "../components/Spinner";
import styles from "./Jobs.module.css";

export type MarkState = JobState | "serving" | "warning" | "none";

const MARKS = {
  passed: { Icon: Check, tone: "good" },
  failed: { Icon: X, tone: "bad" },
  warning: { Icon: TriangleAlert, tone: "waiting" },
  untrusted: { Icon: TriangleAlert, tone: "waiting" },
  serving: { Icon: Play, tone: "accent" },
  queued: { Icon: CircleDashed, tone: "neutral" },
  stopped: { Icon: Minus, tone: "neutral" },
  none: { Icon: Minus, tone: "neutral" },
};

/** How a job or a gate stands, at the start of its row. */
export function Mark({ state }: { state: MarkState }) {
  const mark = state === "running" ? undefined : MARKS[state];
  return (
    <span className={styles.mark} data-tone={mark?.tone ?? "accent"} role="img" aria-label={state}>
      {mark ? <mark.Icon size={13} /> : <Spinner />}
    </span>
  );
}
