import { useMemo, useState } from "react";
import { useStore } from "zustand";
import type { TaskRef } from "../../../api/client";
import { type DraftPlace, draftKey, draftPlace } from "../../../state/draftKeys";
import { useDraftKeys } from "../../../state/drafts";
import type { PlaceStore } from "../../../state/place";
import type { Viewport } from "./useViewport";

/** The comment fields in the diff: those with stored text, and those that were opened and are still empty. */
export function useInlineDrafts(task: TaskRef, place: PlaceStore, { revealRow, list }: Viewport) {
  // A reason is typed in its prompt, and shows here only once that is closed.
  const inPrompt = useStore(place, (state) => state.reasonPrompt?.draftKey);
  const [opened, setOpened] = useState<string[]>([]);
  const [wantsFocus, setWantsFocus] = useState<string>();
  const stored = useDraftKeys(task);
  // Joined into one string, so that `places` changes, and the diff is laid out again, only if a field comes or goes.
  const all = [...new Set([...stored.filter((key) => key !== inPrompt && draftPlace(key)), ...opened])]
    .sort()
    .join("\n");
  const keepOpen = (key: string) => setOpened((keys) => (keys.includes(key) ? keys : [...keys, key]));

  return {
    places: useMemo(() => all.split("\n").flatMap((key) => draftPlace(key) ?? []), [all]),
    wantsFocus,
    open(at: DraftPlace) {
      const key = draftKey(at);
      keepOpen(key);
      setWantsFocus(key);
      revealRow(key, "near");
    },
    focused(key: string) {
      keepOpen(key);
      setWantsFocus(undefined);
    },
    close(key: string) {
      setOpened((keys) => keys.filter((other) => other !== key));
      // A comment closes once it is sent, and by then the person may be typing in another field.
      const focused = document.activeElement;
      if (
        !focused?.matches("input, textarea") ||
        focused.closest<HTMLElement>("[data-draft]")?.dataset.draft === key
      )
        list.current?.focus();
    },
  };
}
