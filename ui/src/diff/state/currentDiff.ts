import { useEffect } from "react";
import type { DiffQuery, Task } from "../../api/types";
import { href, navigate } from "../../app/route";
import { createStore, useStore } from "../../app/store";

const wanted = createStore(false);

/** Goes to the task's changes, and leaves any earlier revision that is being read there. */
export function showCurrentDiff(task: Task) {
  wanted.set(true);
  navigate(href.task(task));
}

export function useCurrentDiffWhenWanted(scope: DiffQuery, setScope: (scope: DiffQuery) => void) {
  const isWanted = useStore(wanted);
  useEffect(() => {
    if (isWanted && scope.to !== undefined) setScope({});
    wanted.set(false);
  }, [isWanted, scope, setScope]);
}
