// Everything that one view of a diff knows, put together for its components.

import { createContext, use, useMemo } from "react";
import { useStore } from "zustand";
import type { DiffQuery } from "../../../api/client";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { DiffFile, HunkId, TaskDetail } from "../../../api/types";
import { usePlacedFindings } from "../../../api/workflows";
import type { PlaceStore, Round } from "../../../state/place";
import { scopeKey } from "../../../state/place";
import { usePreference } from "../../../state/preferences";
import { isOpen } from "../../../widgets/task/status";
import { changedIn } from "../model/decisions";
import type { FileOptions } from "../model/fileRows";
import { undecidedIn } from "../model/groups";
import { layoutMaker } from "../model/layout";
import { unfoldingFor } from "../model/search";
import { useActions } from "./useActions";
import { useAids } from "./useAids";
import { useCursor } from "./useCursor";
import { useDiffEvidence } from "./useDiffEvidence";
import type { Diffs } from "./useDiffs";
import { useFileViews } from "./useFileViews";
import { useFilter } from "./useFilter";
import { useHistory } from "./useHistory";
import { useInlineDrafts } from "./useInlineDrafts";
import { usePages } from "./usePages";
import { useReasons } from "./useReasons";
import { useMatches, useSearchQuery } from "./useSearch";
import { useSelection } from "./useSelection";
import { useShownFiles } from "./useShownFiles";
import { useShownHunks } from "./useShownHunks";
import { useViewport } from "./useViewport";

export interface Source {
  task: TaskDetail;
  place: PlaceStore;
  scope: DiffQuery;
  setScope: (scope: DiffQuery) => void;
  /** The diff of `scope`. */
  newest: PagedDiff;
  /** From the base to the worktree. */
  whole: PagedDiff;
  since: PagedDiff | undefined;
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
  const search = useSearchQuery(task, scope, diff);
  const filter = useStore(place, (state) => state.filter);
  const [style, setStyle] = usePreference("diffStyle");
  const [tree, setTree] = usePreference("fileTree");
  const foldsAccepted = useStore(place, (state) => state.foldsAccepted);

  const split = style === "split";
  const endsAtWorktree = scope.to === undefined;
  const canDecide = endsAtWorktree && isOpen(task);
  const evidence = useDiffEvidence(task, diff.revision, filter);
  const { onlyGaps } = evidence;
  // Neither a group nor an earlier acceptance may fold away a gap that the reader has asked to see.
  const folds = canDecide && foldsAccepted && scope.from === undefined && !onlyGaps;
  const acceptedEarlier = folds ? round.accepted : NONE;
  const aids = useAids(task, place, viewKey, diff, filter);
  const { files, paths, hidden } = useShownFiles(diff, filter, aids.order, onlyGaps);
  const { comments } = task;
  const { from, revision, findings } = diff;
  const workflowFindings = usePlacedFindings(task);
  const { pattern } = search;

  const layOut = useMemo(() => {
    const optionsOf = (file: DiffFile): FileOptions => ({
      open: file.generated ? undefined : true,
      ...byPath.get(file.path),
      ...unfoldingFor(file, pattern, acceptedEarlier),
      split,
      acceptedEarlier,
      aids: onlyGaps ? undefined : aids.byPath.get(file.path),
      only: onlyGaps?.get(file.path),
      wholeText: texts.get(file.newBlob ?? ""),
    });
    return layoutMaker({
      hidden,
      optionsOf,
      findings,
      placed: workflowFindings,
      comments,
      drafts: drafts.places,
      view: { from, revision, current: endsAtWorktree },
    });
  }, [
    hidden,
    byPath,
    texts,
    split,
    aids.byPath,
    onlyGaps,
    acceptedEarlier,
    pattern,
    findings,
    workflowFindings,
    comments,
    drafts.places,
    from,
    revision,
    endsAtWorktree,
  ]);
  const layout = useMemo(() => layOut(files), [layOut, files]);

  const cursor = useCursor(place, viewKey, layout, viewport, (group) => undecidedIn(group, diff.files));
  const selection = useSelection(place, viewKey, layout, `${revision} ${split}`, viewport);
  const reasons = useReasons({ task, place, diff, layout, decide, cursor, selection, viewport });
  const isWhole = endsAtWorktree && from === null;
  /** Keeps open what the search unfolded to show a match, because the reader is looking at it. */
  const keepUnfolded = (file: DiffFile) => views.set(file.path, unfoldingFor(file, pattern, acceptedEarlier));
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
    paths,
    loadNear: usePages(task, place, viewKey, paths, cursor),
    shownHunks: useShownHunks(task, scope, diff),
    aids,
    evidence,
    viewport,
    views,
    drafts,
    search,
    cursor,
    selection,
    canDecide,
    filter: useFilter(place, filter, diff.files, cursor, evidence),
    split: { on: split, set: (on: boolean) => setStyle(on ? "split" : "unified") },
    tree: { on: tree !== "hidden", set: (on: boolean) => setTree(on ? "shown" : "hidden") },
    foldsAccepted: { on: foldsAccepted, set: (on: boolean) => place.setState({ foldsAccepted: on }) },
    matches: useMatches(search, layout, cursor, viewport, keepUnfolded),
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
