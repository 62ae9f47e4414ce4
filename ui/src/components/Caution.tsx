import type { ReactNode } from "react";
import { classes } from "./classes";
import styles from "./ProblemText.module.css";

/** Something to know before going on, which is no failure. `offers` are its buttons. */
export function Caution({ children, offers }: { children: ReactNode; offers?: ReactNode }) {
  return (
    <div className={classes(styles.note, styles.caution)} role="note">
      {children}
      {offers && <div className={styles.offers}>{offers}</div>}
    </div>
  );
}
