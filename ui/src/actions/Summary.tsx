import type { ReactNode } from "react";
import styles from "./Summary.module.css";

export type SummaryItem = { id: string | number; place: string; remark?: ReactNode };

/** What a verdict would carry, each thing with its place in the diff. */
export function Summary({ title, items }: { title: string; items: SummaryItem[] }) {
  if (items.length === 0) return null;
  return (
    <section className={styles.summary}>
      <h3>{title}</h3>
      <ul>
        {items.map(({ id, place, remark }) => (
          <li key={id}>
            <code>{place}</code>
            <span>{remark}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
