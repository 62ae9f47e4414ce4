import type { ReactNode } from "react";
import { classes } from "../lib/classes";
import styles from "./Badge.module.css";

export type Tone = "neutral" | "accent" | "good" | "bad" | "waiting";

type Props = { tone?: Tone; title?: string; children: ReactNode };

export function Badge({ tone = "neutral", title, children }: Props) {
  return (
    <span className={classes(styles.badge, styles[tone])} title={title}>
      {children}
    </span>
  );
}
