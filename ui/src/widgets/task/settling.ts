import { useEffect, useState } from "react";
import { createStore, useStore } from "zustand";

/** Longer than the gap in a slow double click, and shorter than it takes to read a command. */
const PAUSE_MS = 600;

const answers = createStore(() => 0);

/** Answering one request moves the others. */
export const noteAnswer = () => answers.setState((count) => count + 1);

/** False for a moment after a request appears or moves, when a click on it was meant for something else. */
export function useHasSettled() {
  const answered = useStore(answers);
  const [settledAt, setSettledAt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setSettledAt(answered), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [answered]);
  return settledAt === answered;
}
