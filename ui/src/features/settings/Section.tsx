import type { ReactNode } from "react";
import styles from "./Settings.module.css";

export function Section({ title, about, children }: { title: string; about?: string; children: ReactNode }) {
  return (
    <section className={styles.section} aria-label={title} tabIndex={-1}>
      <header>
        <h2>{title}</h2>
        {about && <p className={styles.about}>{about}</p>}
      </header>
      <div className={styles.fields}>{children}</div>
    </section>
  );
}
