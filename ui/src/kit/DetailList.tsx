import type { ReactNode } from "react";
import styles from "./DetailList.module.css";

/** Terms and their values. One with no value is left out. */
export function DetailList({ details }: { details: Record<string, ReactNode> }) {
  return (
    <dl className={styles.details}>
      {Object.entries(details).map(
        ([term, value]) =>
          value && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
