import type { ReactNode } from "react";
import { toProblem } from "../api/problem";
import type { Problem } from "../api/types";
import styles from "./ProblemText.module.css";
import { capitalised } from "./wording";

/** What went wrong, and under it what to do next. */
export function ProblemText({ problem }: { problem: Pick<Problem, "message" | "hint"> }) {
  return (
    <div className={styles.text}>
      <p>{sentence(problem.message)}</p>
      {problem.hint && <p className={styles.hint}>{withCode(problem.hint)}</p>}
    </div>
  );
}

/** A problem shown where it happened. `children` are the buttons that it offers. */
export function ProblemNote({ error, children }: { error: unknown; children?: ReactNode }) {
  if (!error) return null;
  return (
    <div className={styles.note} role="alert">
      <ProblemText problem={toProblem(error)} />
      {children && <div className={styles.offers}>{children}</div>}
    </div>
  );
}

/** A message of the engine's, to stand by itself. */
export const sentence = (message: string) => withCode(capitalised(message));

/** The engine puts commands in backticks. Nothing else in its messages is markup. */
export function withCode(text: string): ReactNode[] {
  return [...text.matchAll(/`([^`]+)`|`|[^`]+/g)].map((match) =>
    match[1] ? <code key={match.index}>{match[1]}</code> : match[0],
  );
}
