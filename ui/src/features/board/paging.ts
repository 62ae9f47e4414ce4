// How many cards of each section are read. It outlives the board, so coming back from a task finds its card again.

import { useCallback, useMemo } from "react";
import { createStore, useStore } from "zustand";
import type { ProjectId, Section } from "../../api/types";
import { type Filter, isSet } from "./filter";

export const PAGE = 30;

/** A column that isn't named shows one page, and a section of ended tasks that isn't named is folded. */
export type Limits = Partial<Record<Section, number>>;

export type Paging = { limits: Limits; setLimit: (section: Section, limit: number) => void };

const FOLDED: Limits = {};
const UNFOLDED: Limits = { merged: PAGE, closed: PAGE, deleted: PAGE };

/** `view` is the project and the filter that the limits were set for. */
const chosen = createStore(() => ({ view: "", limits: FOLDED }));

export function usePaging(project: ProjectId, filter: Filter): Paging {
  const view = JSON.stringify([project, filter]);
  const initial = isSet(filter) ? UNFOLDED : FOLDED;
  const limits = useStore(chosen, (last) => (last.view === view ? last.limits : initial));
  const setLimit = useCallback(
    (section: Section, limit: number) =>
      chosen.setState((last) => ({
        view,
        limits: { ...(last.view === view ? last.limits : initial), [section]: limit },
      })),
    [view, initial],
  );
  return useMemo(() => ({ limits, setLimit }), [limits, setLimit]);
}
