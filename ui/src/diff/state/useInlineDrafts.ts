import { useMemo, useState } from "react";
import type { TaskRef } from "../../api/client";
import { useDrafts } from "../../api/drafts";
import { type DraftPlace, draftKey, draftPlace } from "../model/places";
import type { Viewport } from "./useViewport";

/** The comment fields in the diff: those with stored text, and those that were opened and are still empty. */
export function useInlineDrafts(task: TaskRef, { revealRow, list }: Viewport) {
  const [opened, setOpened] = useState<string[]>([]);
  const [wantsFocus, setWantsFocus] = useState<string>();
  const stored = useDrafts(task).data?.map(({ key }) => key) ?? [];
  // As one string, so that typing in a draft lays nothing out again. No key of a place has a line end.
  const all = [...new Set([...stored.filter(draftPlace), ...opened])].sort().join("\n");
  const keepOpen = (key: string) => setOpened((keys) => (keys.includes(key) ? keys : [...keys, key]));

  return {
    places: useMemo(() => all.split("\n").flatMap((key) => draftPlace(key) ?? []), [all]),
    wantsFocus,
    open(place: DraftPlace) {
      const key = draftKey(place);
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
      list.current?.focus();
    },
  };
}
