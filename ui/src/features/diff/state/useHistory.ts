import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../../api/cache";
import type { DiffQuery } from "../../../api/client";
import { api } from "../../../api/client";
import { diffQuery, readDiffsWhole } from "../../../api/diffs";
import { inOrder, runCommand } from "../../../api/queries";
import type { Task } from "../../../api/types";
import { showNotice } from "../../../lib/toast";
import { firstRedecided } from "../model/decisions";
import type { Cursor } from "./useCursor";

const DONE = { undo: "Undid", redo: "Redid" };

/** Undoes or redoes, says what that was, and takes the cursor there. */
export function useHistory(task: Task, scope: DiffQuery, cursor: Cursor) {
  const { queryKey } = diffQuery(task, scope);
  return useMutation({
    scope: inOrder(task),
    async mutationFn(action: "undo" | "redo") {
      // Asks the engine, because the task on screen may not have the latest decision yet.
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
