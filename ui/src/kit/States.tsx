import { isTauri } from "@tauri-apps/api/core";
import type { ReactNode } from "react";
import { classes } from "../lib/classes";
import { toProblem } from "../lib/problem";
import { Button } from "./Button";
import { sentence, withCode } from "./ProblemText";
import { RestoreBackup } from "./RestoreBackup";
import { Spinner } from "./Spinner";
import styles from "./States.module.css";

type EmptyProps = { title: ReactNode; action?: ReactNode; children?: ReactNode };

/** Fills a view that has nothing to show. `children` say what to do next. */
export function Empty({ title, action, children }: EmptyProps) {
  return (
    <div className={styles.state}>
      <h2 className={styles.title}>{title}</h2>
      {children && <p className={styles.next}>{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className={classes(styles.state, styles.loading)} role="status">
      <Spinner />
      {children}
    </div>
  );
}

export function Failed({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const { code, message, hint } = toProblem(error);
  const retry = onRetry && <Button onClick={() => onRetry()}>Try again</Button>;
  // In a browser, the hint names the command that does the same.
  const offersBackup = code === "damaged_database" && hint.includes("muster backup restore") && isTauri();
  return (
    <Empty title={sentence(message)} action={offersBackup ? <RestoreBackup /> : retry}>
      {withCode(hint)}
    </Empty>
  );
}

/** Stands in for a query that has no data: it is loading, or it failed. */
export function Unavailable({ query }: { query: { error: unknown; refetch: () => unknown } }) {
  return query.error ? <Failed error={query.error} onRetry={query.refetch} /> : <Loading />;
}
