import { useEffect, useState } from "react";
import type { Job } from "../api/types";
import { duration } from "../components/wording";

/** How long a job took, or has taken so far. */
export function Elapsed({ job: { state, startedAt, endedAt } }: { job: Job }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (state !== "running") return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [state]);
  return state === "stopped" ? "stopped" : duration((endedAt ?? now) - startedAt);
}
