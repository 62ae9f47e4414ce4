import type { Run } from "../api/types";
import type { Tone } from "../components/Badge";
import { toolTitle } from "../log/toolTitle";
import styles from "./Activity.module.css";

/** What a busy agent is doing, on one line. */
export function Activity({ run }: { run: Run }) {
  return (
    <Ongoing tone={run.permissions.length > 0 || run.resumeAt || run.silentSince ? "waiting" : "accent"}>
      {describe(run)}
    </Ongoing>
  );
}

export function Ongoing({ tone = "accent", children }: { tone?: Tone; children: string }) {
  return (
    <p className={styles.activity} data-tone={tone}>
      {children}
    </p>
  );
}

function describe({ state, activity, permissions, resumeAt, silentSince }: Run) {
  if (permissions.length > 0) return "Waiting for you";
  if (resumeAt) return "Rate limited";
  if (silentSince) return "Silent";
  if (state === "queued") return "Queued";
  return activity ? toolTitle(activity) : "Working";
}
