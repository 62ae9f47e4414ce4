import { useEffect, useEffectEvent } from "react";
import { useStore } from "zustand";
import { UNFOLDED } from "../../../state/place";
import type { Review } from "./useReview";

/** Scrolls to the finding that was picked in the side panel, and first opens whatever hides it. */
export function useRevealFinding({ place, scope, setScope, views, viewport }: Review) {
  const finding = useStore(place, ({ findingToReveal }) => findingToReveal);

  const reveal = useEffectEvent((rowKey: string, file: string | null) => {
    // Changing the scope mounts a new view, in which this hook runs again.
    if (Object.keys(scope).length > 0) return setScope({});
    place.setState({ findingToReveal: undefined, filter: "", beforeFilter: undefined });
    if (file) views.set(file, UNFOLDED);
    viewport.revealRow(rowKey, "start");
  });

  useEffect(() => {
    if (finding) reveal(finding.rowKey, finding.file);
  }, [finding]);
}
