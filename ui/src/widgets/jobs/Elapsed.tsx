import type { Job } from "../../api/types";
import { useNow } from "../../kit/Clock";
import { duration } from "../../lib/format";

/** How long a job took, or has taken so far. */
export function Elapsed({ job: { state, startedAt, endedAt } }: { job: Job }) {
  const now = useNow(state === "running");
  return state === "stopped" ? "stopped" : duration((endedAt ?? now) - startedAt);
}
