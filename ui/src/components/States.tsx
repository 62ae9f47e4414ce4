import type { ReactNode } from "react";
import { toProblem } from "../api/problem";
import { Button } from "./Button";
import { classes } from "./classes";
import { sentence, withCode } from "./ProblemText";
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
  const { message, hint } = toProblem(error);
  return (
    <Empty title={sentence(message)} action={onRetry && <Button onClick={() => onRetry()}>Try again</Button>}>
      {withCode(hint)}
    </Empty>
  );
}

/** Stands in for a query that has no data: it is loading, or it failed. */
export function Unavailable({ query }: { query: { error: unknown; refetch: () => unknown } }) {
  return query.error ? <Failed error={query.error} onRetry={query.refetch} /> : <Loading />;
}
