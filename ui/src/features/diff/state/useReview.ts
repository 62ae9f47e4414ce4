// Everything that one view of a diff knows, put together for its components.

import { createContext, use, useMemo } from "react";
import { useStore } from "zustand";
import type { DiffQuery } from "../../../api/client";
import type { Diff, DiffFile, HunkId, TaskDetail } from "../../../api/types";
import { usePlacedFindings } from "../../../api/workflows";
import type { PlaceStore, Round } from "../../../state/place";
import { scopeKey, viewIn } from "../../../state/place";
import { usePreference } from "../../../state/preferences";
import { isOpen } from "../../../widgets/task/status";
import { changedIn } from "../model/decisions";
import type { FileOptions } from "../model/fileRows";
import { filesToShow } from "../model/files";
import { layOut } from "../model/layout";
import { unfoldingFor } from "../model/search";
import { useActions } from "./useActions";
import { useCursor } from "./useCursor";
import type { Diffs } from "./useDiffs";
import { useFileViews } from "./useFileViews";
import { useFilter } from "./useFilter";
import { useHistory } from "./useHistory";
import { useInlineDrafts } from "./useInlineDrafts";
import { useLazyLayout } from "./useLazyLayout";
import { useReasons } from "./useReasons";
import { useMatches, useSearchQuery } from "./useSearch";
import { useSelection } from "./useSelection";
import { useViewport } from "./useViewport";

export interface Source {
  task: TaskDetail;
  place: PlaceStore;
  scope: DiffQuery;
  setScope: (scope: DiffQuery) => void;
  /** The diff of `scope`. */
  newest: Diff;
  /** From the base to the worktree. */
  whole: Diff;
  since: Diff | undefined;
  round: Round;
  decide: Diffs["decide"];
}

const NONE: ReadonlySet<HunkId> = new Set();

/** Moving the cursor changes nothing in the result, so it renders no component that only reads this. */
export function useReviewState({
  task,
  place,
  scope,
  setScope,
  newest,
  whole,
  since,
  round,
  decide,
}: Source) {
  const viewKey = scopeKey(scope);
  const viewport = useViewport();
  const views = useFileViews(task, place, viewKey, newest);
  const { diff, byPath, texts } = views;
  const drafts = useInlineDrafts(task, place, viewport);
  const search = useSearchQuery();
  const filter = useStore(place, (state) => state.filter);
  const [style, setStyle] = usePreference("diffStyle");
  const [tree, setTree] = usePreference("fileTree");
  const foldsAccepted = useStore(place, (state) => state.foldsAccepted);

  const split = style === "split";
  const endsAtWorktree = scope.to === undefined;
  const canDecide = endsAtWorktree && isOpen(task);
  const acceptedEarlier = canDecide && foldsAccepted && scope.from === undefined ? round.accepted : NONE;
  const files = useMemo(() => filesToShow(diff.files, filter), [diff.files, filter]);
  const hidden = useMemo(() => {
    const shown = new Set(files);
    return new Set(diff.files.filter((file) => !shown.has(file)).map(({ path }) => path));
  }, [diff.files, files]);
  const { comments } = task;
  const { from, revision, findings } = diff;
  const workflowFindings = usePlacedFindings(task);
  const { pattern } = search;
  const { reached, reach } = useLazyLayout(files, viewIn(place.getState(), viewKey));

  const layout = useMemo(() => {
    const optionsOf = (file: DiffFile): FileOptions => ({
      open: file.generated ? undefined : true,
      ...byPath.get(file.path),
      ...unfoldingFor(file, pattern, acceptedEarlier),
      split,
      // A search needs every file's rows.
      placeholder: !pattern && reached?.has(file.path) === false,
      acceptedEarlier,
      wholeText: texts.get(file.newBlob ?? ""),
    });
    return layOut({
      files,
      hidden,
      optionsOf,
      findings,
      placed: workflowFindings,
      comments,
      drafts: drafts.places,
      view: { from, revision, current: endsAtWorktree },
    });
  }, [
    files,
    hidden,
    byPath,
    texts,
    split,
    acceptedEarlier,
    pattern,
    reached,
    findings,
    workflowFindings,
    comments,
    drafts.places,
    from,
    revision,
    endsAtWorktree,
  ]);

  const cursor = useCursor(place, viewKey, layout, viewport);
  const selection = useSelection(place, viewKey, layout, `${revision} ${split}`, viewport);
  const reasons = useReasons({ task, place, diff, layout, decide, cursor, selection, viewport });
  const isWhole = endsAtWorktree && from === null;
  return {
    task,
    place,
    viewKey,
    scope,
    setScope,
    diff,
    whole,
    since,
    files,
    layout,
    reach,
    viewport,
    views,
    drafts,
    search: { ...search, unfolding: (file: DiffFile) => unfoldingFor(file, pattern, acceptedEarlier) },
    cursor,
    selection,
    canDecide,
    filter: useFilter(place, filter, diff.files, cursor),
    split: { on: split, set: (on: boolean) => setStyle(on ? "split" : "unified") },
    tree: { on: tree !== "hidden", set: (on: boolean) => setTree(on ? "shown" : "hidden") },
    foldsAccepted: { on: foldsAccepted, set: (on: boolean) => place.setState({ foldsAccepted: on }) },
    matches: useMatches(pattern, layout, cursor, viewport),
    history: useHistory(task, scope, cursor),
    reasons,
    actions: useActions({ task, diff, decide, reasons, selection, drafts }),
    /** The hunks that differ from the person's last review. */
    fresh: useMemo(
      () => (isWhole && since?.revision === diff.revision ? changedIn(since) : NONE),
      [isWhole, diff.revision, since],
    ),
  };
}

export type Review = ReturnType<typeof useReviewState>;

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("A part of the diff is outside its review");
  return review;
}
