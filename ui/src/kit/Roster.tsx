import type { ReactNode } from "react";
import styles from "./Roster.module.css";

/** A titled list of members or agents. */
export function Roster({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section aria-label={title}>
      <header className={styles.heading}>
        <h2>{title}</h2>
        {actions}
      </header>
      <ul className={styles.list}>{children}</ul>
    </section>
  );
}

export function RosterEntry({
  end,
  details,
  children,
}: {
  end?: ReactNode;
  details?: ReactNode;
  children: ReactNode;
}) {
  return (
    <li className={styles.entry}>
      <div className={styles.line}>
        {children}
        <div className={styles.end}>{end}</div>
      </div>
      {details}
    </li>
  );
}
