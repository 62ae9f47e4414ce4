import type { TurnView } from "../../api/types";
import { Until } from "../../kit/Clock";
import { isRunnerLost } from "./status";

/** When a paused turn goes on by itself. */
export function Resumption({ run }: { run: TurnView }) {
  if (run.resumeAt === null) return null;
  return (
    <>
      {isRunnerLost(run) ? "Tries again" : "Resumes"} in <Until at={run.resumeAt} />
    </>
  );
}
