// The task's evidence, as it applies to the diff on screen.

import { useMemo, useState } from "react";
import { useEvidence } from "../../../api/evidence";
import type { HunkId, RevisionNumber, Task } from "../../../api/types";
import { hunkCountIn, isWithin, NO_GAPS, withGaps } from "../model/evidence";
import { asksForGaps } from "../model/files";

export function useDiffEvidence(task: Task, revision: RevisionNumber, filter: string) {
  const { data, isLoading } = useEvidence(task);
  const byHunk = useMemo(() => new Map(data?.hunks.map((hunk) => [hunk.id, hunk])), [data?.hunks]);
  const neverRan = useMemo(
    () => new Map(data?.neverRan.map(({ path, lines }) => [path, lines])),
    [data?.neverRan],
  );
  const gapCount = useMemo(() => (data ? hunkCountIn(withGaps(NO_GAPS, data)) : 0), [data]);
  // The task, its evidence and its diff arrive apart, and the first to show a change counts.
  const isOutdated = task.evidence?.stale || data?.stale || data?.revision !== task.evidence?.revision;
  // After an edit has been undone, the evidence is of a later revision too, which has the same files.
  const isStale = isOutdated || (revision !== data?.revision && revision !== task.revision);

  // What the filter has shown stays until it is cleared, so that a new run takes nothing from under the reader.
  const isFiltering = asksForGaps(filter);
  const [shown, setShown] = useState(NO_GAPS);
  const gaps = useMemo(
    () => (isFiltering && data ? withGaps(shown, data) : NO_GAPS),
    [isFiltering, data, shown],
  );
  if (gaps !== shown) setShown(gaps);

  return {
    isLoading,
    isStale,
    gapCount,
    /** Set while the filter asks for gaps. */
    onlyGaps: isFiltering ? gaps : undefined,
    gapsNow: () => (data ? withGaps(shown, data) : NO_GAPS),
    of: (ids: readonly HunkId[]) => ids.flatMap((id) => byHunk.get(id) ?? []),
    neverRan: (path: string, line: number) => !isStale && isWithin(neverRan.get(path), line),
  };
}

export type DiffEvidence = ReturnType<typeof useDiffEvidence>;
