import type { Counts } from "../api/types";
import styles from "./ProgressBar.module.css";

/** How far a review has come: accepted hunks, then rejected ones, out of all. */
export function ProgressBar({ counts }: { counts: Pick<Counts, "accepted" | "rejected" | "total"> }) {
  const { accepted, rejected, total } = counts;
  const share = (hunks: number) => ({ width: `${total && (100 * hunks) / total}%` });
  return (
    <div
      className={styles.track}
      role="progressbar"
      aria-label="Hunks decided"
      aria-valuenow={accepted + rejected}
      aria-valuemax={total}
    >
      <span className={styles.accepted} style={share(accepted)} />
      <span className={styles.rejected} style={share(rejected)} />
    </div>
  );
}
