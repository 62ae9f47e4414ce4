import { useEffect, useState } from "react";
import { duration } from "../lib/format";

/** The current time, updated each second while `ticking`. */
export function useNow(ticking = true) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

export const Since = ({ at }: { at: number }) => duration(useNow() - at);

export const Until = ({ at }: { at: number }) => duration(at - useNow());
