// The aids to reading. If they come after the diff is on screen, the files that the reader has reached stay as they are.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useStore } from "zustand";
import { keepAids, loadAids } from "../../../api/diffs";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Group, HunkId, Task } from "../../../api/types";
import { type PlaceStore, scopeKey, updateView, viewIn } from "../../../state/place";
import { usePreference } from "../../../state/preferences";
import { aidsByFile, type FileAids, newMembers } from "../model/aids";
import { filesToShow } from "../model/files";

const NONE: readonly string[] = [];
const NO_HUNKS: ReadonlySet<HunkId> = new Set();
const NO_AIDS: ReadonlyMap<string, FileAids> = new Map();

export type ReadingAids = ReturnType<typeof useAids>;

export function useAids(task: Task, place: PlaceStore, viewKey: string, diff: PagedDiff, filter: string) {
  const [fileOrder, setFileOrder] = usePreference("fileOrder");
  const [groups, setGroups] = usePreference("groups");
  const [inReadingOrder, foldsGroups] = [fileOrder !== "path", groups !== "shown"];
  const isWanted = viewKey === scopeKey({}) && (inReadingOrder || foldsGroups);
  const pinned = useStore(place, (state) => viewIn(state, viewKey).pinned ?? NONE);
  const openGroups = useStore(place, (state) => viewIn(state, viewKey).openGroups ?? NONE);
  const onScreen = useRef<string[]>([]);
  const { project, id } = task;
  const { revision } = diff;
  const isMissing = diff.aids === undefined;

  useEffect(() => (isWanted ? keepAids({ project, id }) : undefined), [isWanted, project, id]);
  useEffect(() => {
    if (!isWanted || !isMissing) return;
    const leaving = new AbortController();
    // Without its aids, the diff is still whole and right.
    loadAids({ project, id }, revision, leaving.signal).catch(() => {});
    return () => leaving.abort();
  }, [isWanted, isMissing, project, id, revision]);

  /** Whether the files were drawn without the aids, which must then wait until those on screen are pinned. */
  const [isLate, setLate] = useState(isMissing);
  if (isMissing && !isLate) setLate(true);
  useLayoutEffect(() => {
    if (isMissing || !isLate) return;
    const paths = filesToShow(diff.files, "").map(({ path }) => path);
    const reached = paths.findLastIndex((path) => onScreen.current.includes(path));
    if (isWanted) updateView(place, viewKey, { pinned: paths.slice(0, reached + 1) });
    setLate(false);
  });

  const aids = isWanted && !isLate ? diff.aids : undefined;
  // A new revision may make a group of hunks that the reader is looking at.
  const [kept, setKept] = useState({ aids, open: NO_HUNKS });
  if (kept.aids !== aids) {
    const joined = kept.aids && aids ? newMembers(kept.aids, aids, onScreen.current) : [];
    setKept({ aids, open: joined.length > 0 ? new Set([...kept.open, ...joined]) : kept.open });
  }
  // Joined into one string, so that the diff is laid out again only if a file is closed or opened.
  const closed = useStore(place, (state) =>
    [...viewIn(state, viewKey).files].flatMap(([path, { open }]) => (open === false ? path : [])).join("\0"),
  );
  const byPath = useMemo(() => {
    const isShown = (path: string) =>
      !closed.split("\0").includes(path) && filesToShow([{ path }], filter).length > 0;
    return aids
      ? aidsByFile(aids, { foldsGroups, openGroups, pinned, keptOpen: kept.open, isShown })
      : NO_AIDS;
  }, [aids, foldsGroups, openGroups, pinned, kept.open, closed, filter]);
  const order = useMemo(
    () => (aids && inReadingOrder ? [...pinned, ...aids.reading.order] : undefined),
    [aids, inReadingOrder, pinned],
  );
  function release() {
    updateView(place, viewKey, { pinned: undefined });
    setKept({ aids, open: NO_HUNKS });
  }
  const holdsBack = useMemo(() => {
    if (!aids || pinned.length === 0) return false;
    const withAids = aidsByFile(aids, { foldsGroups, openGroups: NONE, pinned: NONE });
    const { order } = aids.reading;
    return pinned.some((path, index) => withAids.has(path) || (inReadingOrder && order[index] !== path));
  }, [aids, pinned, foldsGroups, inReadingOrder]);

  return {
    /** Undefined until they have arrived, and in any other view than the whole diff. */
    all: aids,
    order,
    byPath,
    /** Whether the pinned files would be folded or placed otherwise. `release` lets them be. */
    holdsBack: holdsBack || (aids !== undefined && foldsGroups && kept.open.size > 0),
    release,
    noteOnScreen(paths: string[]) {
      onScreen.current = paths;
    },
    toggleGroup: ({ id }: Group) =>
      updateView(place, viewKey, {
        openGroups: openGroups.includes(id)
          ? openGroups.filter((other) => other !== id)
          : [...openGroups, id],
      }),
    readingOrder: {
      on: inReadingOrder,
      set(on: boolean) {
        release();
        setFileOrder(on ? "reading" : "path");
      },
    },
    foldsGroups: { on: foldsGroups, set: (on: boolean) => setGroups(on ? "folded" : "shown") },
  };
}
