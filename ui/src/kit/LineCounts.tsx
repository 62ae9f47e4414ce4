import styles from "./LineCounts.module.css";

/** "+96 −21". */
export function LineCounts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className={styles.counts}>
      <span className={styles.added}>+{additions}</span> <span className={styles.removed}>−{deletions}</span>
    </span>
  );
}
