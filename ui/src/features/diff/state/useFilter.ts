// The filter on the diff's files. Typing in it is a detour: clearing it leads back to where the reader was.

import { useRef } from "react";
import type { DiffFile } from "../../../api/types";
import type { PlaceStore } from "../../../state/place";
import { filesToShow, withGapsToggled } from "../model/files";
import type { Cursor } from "./useCursor";
import type { DiffEvidence } from "./useDiffEvidence";

export function useFilter(
  place: PlaceStore,
  text: string,
  allFiles: DiffFile[],
  cursor: Cursor,
  evidence: DiffEvidence,
) {
  function set(filter: string) {
    const { beforeFilter = cursor.bookmark(), filter: previous } = place.getState();
    if (filter === previous) return;
    const shown = filesToShow(allFiles, filter, evidence.gapsNow());
    if (!filter || shown.some(({ path }) => path === beforeFilter.cursor?.path))
      cursor.returnTo(beforeFilter);
    else if (shown[0]) cursor.goToFile(shown[0].path);
    place.setState({ filter, beforeFilter: filter ? beforeFilter : undefined });
  }
  return { text, set, toggleGaps: () => set(withGapsToggled(text)), field: useRef<HTMLInputElement>(null) };
}
