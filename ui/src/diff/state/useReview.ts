// Everything that one view of a diff knows, put together for its components.

import { createContext, use, useMemo, useRef, useState } from "react";
import type { Diff, DiffFile, DiffQuery, HunkId, TaskDetail } from "../../api/types";
import { useRemembered } from "../../app/remembered";
import { isOpen } from "../../task/standing";
import { usePlacedFindings } from "../../workflows/queries";
import { changedSince, type Round } from "../model/decisions";
import type { FileOptions } from "../model/fileRows";
import { filesToShow } from "../model/files";
import { layOut } from "../model/layout";
import { unfoldingFor } from "../model/search";
import { useKept } from "./kept";
import { useActions } from "./useActions";
import { useCursor } from "./useCursor";
import type { Diffs } from "./useDiffs";
import { useFileViews } from "./useFileViews";
import { useHistory } from "./useHistory";
import { useInlineDrafts } from "./useInlineDrafts";
import { useMatches, useSearchQuery } from "./useSearch";
import { useSelection } from "./useSelection";
import { useSketching } from "./useSketching";
import { useViewport } from "./useViewport";

export interface Source {
  task: TaskDetail;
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

export function useReviewState({ task, scope, setScope, newest, whole, since, round, decide }: Source) {
  const name = JSON.stringify(scope);
  const viewport = useViewport();
  const views = useFileViews(task, name, newest);
  const { diff, byPath, texts } = views;
  const drafts = useInlineDrafts(task, viewport);
  const search = useSearchQuery();
  const [filter, setFilter] = useState("");
  const [style, setStyle] = useRemembered("diffStyle");
  const [tree, setTree] = useRemembered("fileTree");
  const [foldsAccepted, setFoldsAccepted] = useKept(task, "folds accepted", true);

  const split = style === "split";
  const current = scope.to === undefined;
  const canDecide = current && isOpen(task);
  const acceptedEarlier = canDecide && foldsAccepted && scope.from === undefined ? round.accepted : NONE;
  const files = useMemo(() => filesToShow(diff.files, filter), [diff.files, filter]);
  const { comments } = task;
  const { from, revision, findings } = diff;
  const placed = usePlacedFindings(task);
  const { pattern } = search;
  const { reached, reach } = useSketching(files);

  const layout = useMemo(() => {
    const optionsOf = (file: DiffFile): FileOptions => ({
      open: file.generated ? undefined : true,
      ...byPath.get(file.path),
      ...unfoldingFor(file, pattern, acceptedEarlier),
      split,
      // A search goes through rows.
      sketch: !pattern && reached?.has(file.path) === false,
      acceptedEarlier,
      wholeText: texts.get(file.newBlob ?? ""),
    });
    return layOut({
      files,
      optionsOf,
      findings,
      placed,
      comments,
      drafts: drafts.places,
      view: { from, revision, current },
    });
  }, [
    files,
    byPath,
    texts,
    split,
    acceptedEarlier,
    pattern,
    reached,
    findings,
    placed,
    comments,
    drafts.places,
    from,
    revision,
    current,
  ]);

  const cursor = useCursor(task, name, layout, viewport);
  const selection = useSelection(layout, `${revision} ${split}`, viewport);
  const isWhole = current && from === null;
  return {
    task,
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
    filter: { text: filter, set: setFilter, field: useRef<HTMLInputElement>(null) },
    split: { on: split, set: (on: boolean) => setStyle(on ? "split" : "unified") },
    tree: { on: tree !== "hidden", set: (on: boolean) => setTree(on ? "shown" : "hidden") },
    foldsAccepted: { on: foldsAccepted, set: setFoldsAccepted },
    matches: useMatches(pattern, layout, cursor, viewport),
    history: useHistory(task, scope, cursor),
    actions: useActions({ task, diff, decide, cursor, selection, drafts, viewport }),
    /** The hunks that differ from the person's last review. */
    fresh: useMemo(
      () => (isWhole && since?.revision === diff.revision ? changedSince(diff, since) : NONE),
      [isWhole, diff, since],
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
