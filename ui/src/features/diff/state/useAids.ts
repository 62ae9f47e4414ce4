// The aids to reading: loading them, and what they mean for each file under the reader's settings.

import { useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { keepAids, loadAids } from "../../../api/diffs";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Group, Task } from "../../../api/types";
import { type PlaceStore, scopeKey, updateView, viewIn } from "../../../state/place";
import { usePreference } from "../../../state/preferences";
import { isGathering } from "../../../widgets/evidence/glance";
import { aidsByFile, type FileAids } from "../model/aids";
import { filesToShow } from "../model/files";
import { useHeldBack } from "./useHeldBack";

const NONE: readonly string[] = [];
const NO_AIDS: ReadonlyMap<string, FileAids> = new Map();

export function useAids(task: Task, place: PlaceStore, viewKey: string, diff: PagedDiff, filter: string) {
  const [fileOrder, setFileOrder] = usePreference("fileOrder");
  const [groups, setGroups] = usePreference("groups");
  const [inReadingOrder, foldsGroups] = [fileOrder !== "path", groups !== "shown"];
  const isWanted = viewKey === scopeKey({}) && (inReadingOrder || foldsGroups);
  const openGroups = useStore(place, (state) => viewIn(state, viewKey).openGroups ?? NONE);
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

  // Once the evidence is in, files with gaps come early. It may also have ended while the diff was not on screen.
  const { evidence } = task;
  const ended = evidence && !evidence.stale && !isGathering(evidence) ? JSON.stringify(evidence) : undefined;
  const reorders = isWanted && inReadingOrder && !isMissing;
  useEffect(() => {
    if (!reorders || !ended) return;
    const leaving = new AbortController();
    loadAids({ project, id }, revision, leaving.signal).catch(() => {});
    return () => leaving.abort();
  }, [reorders, ended, project, id, revision]);

  const held = useHeldBack(place, viewKey, diff, isWanted);
  const { aids, pinned, reached, keptOpen, release } = held;
  // Joined into one string, so that the diff is laid out again only if a file is closed or opened.
  const closed = useStore(place, (state) =>
    [...viewIn(state, viewKey).files].flatMap(([path, { open }]) => (open === false ? path : [])).join("\0"),
  );
  const byPath = useMemo(() => {
    const isShown = (path: string) =>
      !closed.split("\0").includes(path) && filesToShow([{ path }], filter).length > 0;
    return aids ? aidsByFile(aids, { foldsGroups, openGroups, pinned, keptOpen, isShown }) : NO_AIDS;
  }, [aids, foldsGroups, openGroups, pinned, keptOpen, closed, filter]);
  const order = useMemo(
    () => (held.order && inReadingOrder ? [...pinned, ...reached, ...held.order] : undefined),
    [held.order, inReadingOrder, pinned, reached],
  );
  const holdsBack = useMemo(() => {
    if (!aids || pinned.length === 0) return false;
    const withAids = aidsByFile(aids, { foldsGroups, openGroups: NONE, pinned: NONE });
    const { order } = aids.reading;
    return pinned.some((path, index) => withAids.has(path) || (inReadingOrder && order[index] !== path));
  }, [aids, pinned, foldsGroups, inReadingOrder]);
  const holdsOrder =
    inReadingOrder && reached.some((path, index) => held.order && held.order[index] !== path);

  return {
    /** Undefined until they have arrived, and in any other view than the whole diff. */
    all: aids,
    order,
    byPath,
    /** Whether the pinned files would be folded or placed otherwise. `release` lets them be. */
    holdsBack: holdsBack || holdsOrder || (aids !== undefined && foldsGroups && keptOpen.size > 0),
    release,
    noteOnScreen: held.noteOnScreen,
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
