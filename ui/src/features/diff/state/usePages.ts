// In a large diff, a file's hunks are read only when the reader comes near them.

import { useRef } from "react";
import type { TaskRef } from "../../../api/client";
import { loadFiles } from "../../../api/diffs";
import { draftPlace } from "../../../state/draftKeys";
import { type PlaceStore, viewIn } from "../../../state/place";
import type { Cursor } from "./useCursor";

/** Files on each side that are read ahead, so that scrolling and the keys seldom wait. */
const MARGIN = 4;

/**
 * Gives a function that has the files on screen read, with those at the reader's place. `paths` are in the order
 * shown. It is called for a small diff too, which an edit may turn into a large one.
 */
export function usePages(task: TaskRef, place: PlaceStore, viewKey: string, paths: string[], cursor: Cursor) {
  const asked = useRef<{ paths: string[]; near: string }>(undefined);

  function withNeighbours(path: string) {
    const index = paths.indexOf(path);
    return index < 0 ? [path] : paths.slice(Math.max(0, index - MARGIN), index + MARGIN + 1);
  }

  return (onScreen: string[]) => {
    const state = place.getState();
    const atPlace = [
      cursor.position().block?.path,
      viewIn(state, viewKey).sight?.path,
      draftPlace(state.reasonPrompt?.draftKey ?? "")?.file,
    ];
    const near = [...new Set([...onScreen, ...atPlace.filter((path) => path !== undefined)])];
    const joined = near.join("\0");
    if (asked.current?.paths === paths && asked.current.near === joined) return;
    asked.current = { paths, near: joined };
    loadFiles(task, [...new Set(near.flatMap(withNeighbours))]);
  };
}
