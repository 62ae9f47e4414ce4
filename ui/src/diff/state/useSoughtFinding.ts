import { useEffect, useEffectEvent } from "react";
import { useStore } from "../../app/store";
import { type Sought, soughtFinding } from "../../audit/findings";
import type { Review } from "./useReview";

/** Brings the finding that was picked in the side panel into view, through whatever hides it. */
export function useSoughtFinding({ scope, setScope, filter, views, viewport }: Review) {
  const sought = useStore(soughtFinding);
  const show = useEffectEvent(({ key, file }: Sought) => {
    // The whole diff gets a view of its own, which takes it from here.
    if (Object.keys(scope).length > 0) return setScope({});
    soughtFinding.set(null);
    filter.set("");
    if (file) views.set(file, { open: true, showAccepted: true });
    viewport.revealRow(key, "start");
  });
  useEffect(() => {
    if (sought) show(sought);
  }, [sought]);
}
