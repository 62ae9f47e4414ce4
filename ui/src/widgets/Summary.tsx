import type { ReactNode } from "react";
import type { Comment } from "../api/types";
import styles from "./Summary.module.css";

export type SummaryItem = { id: string | number; place: string; remark?: ReactNode };

export const threadItem = ({ id, file, line, text }: Comment): SummaryItem => ({
  id,
  place: file && line ? `${file}:${line}` : (file ?? "task"),
  remark: text,
});

/** A titled list for a confirmation dialog. Each item has a place, such as a file and line, and a remark. */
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
