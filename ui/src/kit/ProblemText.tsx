import type { ReactNode } from "react";
import { useState } from "react";
import { useStore } from "zustand";
import { UNREACHABLE } from "../api/connection";
import { streamStatus } from "../api/events";
import type { Problem } from "../api/types";
import { capitalised } from "../lib/format";
import { ApiError, toProblem } from "../lib/problem";
import styles from "./ProblemText.module.css";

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
  const problem = useCurrentProblem(error);
  if (!problem) return null;
  return (
    <div className={styles.note} role="alert">
      <ProblemText problem={problem} />
      {children && <div className={styles.offers}>{children}</div>}
    </div>
  );
}

const ENGINE_IS_BACK = {
  message: "Muster's engine was away, so that may not have been done.",
  hint: "It is back now. Try again.",
};

/** A failure to reach the engine is no longer true once the engine is back. */
function useCurrentProblem(error: unknown) {
  const problem = error ? toProblem(error) : undefined;
  const isUnreachable = problem?.code === UNREACHABLE.code;
  const connections = useStore(streamStatus, (status) => status.connections);
  const [failed, setFailed] = useState<{ error: unknown; connections: number }>();
  if (isUnreachable && failed?.error !== error && error instanceof ApiError)
    setFailed({ error, connections });
  return isUnreachable && failed && failed.error === error && failed.connections < connections
    ? ENGINE_IS_BACK
    : problem;
}

/** Formats one of the engine's messages as a sentence. */
export const sentence = (message: string) => withCode(capitalised(message));

/** The engine puts commands in backticks. Nothing else in its messages is markup. */
export function withCode(text: string): ReactNode[] {
  return [...text.matchAll(/`([^`]+)`|`|[^`]+/g)].map((match) =>
    match[1] ? <code key={match.index}>{match[1]}</code> : match[0],
  );
}
