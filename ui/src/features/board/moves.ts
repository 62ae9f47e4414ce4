import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { Action, Column, Task, TaskNumber } from "../../api/types";
import { toProblem } from "../../lib/problem";
import { showProblem } from "../../lib/toast";

/** Where a card would land. In its own column, `before` is the task that it goes above, and none means last. */
export type Place = { column: Column; before?: TaskNumber };

const LABELS: Partial<Record<Action, string>> = {
  start: "Start",
  reopen: "Reopen",
  complete: "Complete",
  requestReview: "Request review",
  requestChanges: "Request changes",
  approve: "Approve",
};

/** The move that dropping the task in another column stands for, if the engine offers one. */
export function moveTo(task: Task, column: Column) {
  const action = task.moves.find(({ to }) => to === column)?.action;
  return action && { action, label: LABELS[action] };
}

export const accepts = (column: Column, task: Task) =>
  column === task.column || moveTo(task, column) !== undefined;

/** Shows the engine's reason why the task can't go to `column`. */
export const explainRefusedMove = (task: Task, column: Column) =>
  void api.checkMove(task, column).catch(showProblem);

/** The same reason, once it is known, for a card that is held over a column. */
export function useRefusalOfMove(task: Task, column: Column) {
  const queryFn = () => api.checkMove(task, column).then(() => null, toProblem);
  return useQuery({ queryKey: [...keys.task(task), "move", column], queryFn }).data;
}
