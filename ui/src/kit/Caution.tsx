import type { ReactNode } from "react";
import { classes } from "../lib/classes";
import styles from "./ProblemText.module.css";

/** A warning that is not an error. `offers` are its buttons. */
export function Caution({ children, offers }: { children: ReactNode; offers?: ReactNode }) {
  return (
    <div className={classes(styles.note, styles.caution)} role="note">
      {children}
      {offers && <div className={styles.offers}>{offers}</div>}
    </div>
  );
}
