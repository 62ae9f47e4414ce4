import type { ReactNode } from "react";
import type { TurnView } from "../../api/types";
import type { Tone } from "../../kit/Badge";
import styles from "./Activity.module.css";
import { pauseOf } from "./status";

/** What a busy agent is doing, on one line. */
export function Activity({ run }: { run: TurnView }) {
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

function describe(run: TurnView) {
  const { state, activity, permissions, resumeAt, silentSince } = run;
  if (permissions.length > 0) return "Waiting for you";
  if (resumeAt) return pauseOf(run);
  if (silentSince) return "Silent";
  if (state === "queued") return "Queued";
  return activity || "Working";
}

/** Makes a description of ongoing work a link to where it can be watched. */
export const WatchLink = (props: { href: string; title: string; children: ReactNode }) => (
  <a className={styles.link} {...props} />
);
