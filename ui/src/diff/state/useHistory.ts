import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { diffQuery, readDiffsWhole } from "../../api/diffs";
import { runCommand } from "../../api/queries";
import type { DiffQuery, Task } from "../../api/types";
import { showNotice } from "../../components/toast";
import { firstRedecided } from "../model/decisions";
import type { Cursor } from "./useCursor";
import { inOrder } from "./useDiffs";

const DONE = { undo: "Undid", redo: "Redid" };

/** Undoes or redoes, says what that was, and takes the cursor there. */
export function useHistory(task: Task, scope: DiffQuery, cursor: Cursor) {
  const { queryKey } = diffQuery(task, scope);
  return useMutation({
    scope: inOrder(task),
    async mutationFn(action: "undo" | "redo") {
      // The task on screen may not know yet of a decision made a moment ago.
      const what = (await api.task(task))[action];
      if (what === null) return showNotice(`Nothing to ${action}`);
      const before = queryClient.getQueryData(queryKey);
      await runCommand(task, { action });
      await readDiffsWhole(queryKey);
      const after = queryClient.getQueryData(queryKey);
      const spot = before && after && firstRedecided(before, after);
      if (spot) cursor.goTo(spot);
      showNotice(`${DONE[action]} ${what}`);
    },
  }).mutate;
}
