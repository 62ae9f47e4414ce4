import { type Job, usePerform } from "../actions/perform";
import { openReviewers } from "../actions/RequestReviewDialog";
import { StartDialog, useStartsAtOnce } from "../actions/StartDialog";
import { ApproveDialog, RequestChangesDialog } from "../actions/VerdictDialogs";
import { queryClient, refresh } from "../api/cache";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { Action, Column, Task, TaskNumber } from "../api/types";
import { openDialog } from "../components/dialogs";
import { showProblem } from "../components/toast";
import { isBusy } from "../task/standing";

/** Where a card would land. `before` counts only in its own column, where none means last. */
export type Place = { column: Column; before?: TaskNumber };

/** `from` is for an action that is legal elsewhere too, but would leave the card where it is. */
type Move = { action: Action; label: string; from?: Column };

const MOVES: Record<Column, Move[]> = {
  todo: [],
  inProgress: [
    { action: "start", label: "Start", from: "todo" },
    { action: "reopen", label: "Reopen" },
  ],
  completed: [{ action: "complete", label: "Complete", from: "inProgress" }],
  review: [{ action: "requestReview", label: "Request review" }],
  needsFix: [{ action: "requestChanges", label: "Request changes" }],
  approved: [{ action: "approve", label: "Approve" }],
};

/** What it means to put a task in another column. Nothing, if that column doesn't take it. */
export function moveTo(task: Task, column: Column): Move | undefined {
  if (column === task.column || task.merging) return undefined;
  if (task.column === "todo" && (task.waitingFor.length > 0 || isBusy(task))) return undefined;
  return MOVES[column].find(
    ({ action, from = task.column }) => task.actions.includes(action) && from === task.column,
  );
}

export const takes = (column: Column, task: Task) =>
  column === task.column || moveTo(task, column) !== undefined;

/** Gives the function that does what a drop means. */
export function useDrop(task: Task) {
  const performing = usePerform(task);
  const startsAtOnce = useStartsAtOnce(task);
  const send = (...commands: Job["commands"]) => performing.mutate({ commands });

  return ({ column, before }: Place) => {
    if (column === task.column) {
      if (before !== task.id) reorder(task, before);
      return;
    }
    const action = moveTo(task, column)?.action;
    if (action === "requestReview") openReviewers(task);
    else if (action === "approve" || action === "requestChanges")
      askForVerdict(task, action).catch(showProblem);
    else if (action === "start" && !startsAtOnce) openDialog(<StartDialog task={task} />);
    else if (action) send({ action });
  };
}

/** The board shows no diff, so a verdict is always confirmed, in the dialog that tells what is unread. */
async function askForVerdict(card: Task, verdict: "approve" | "requestChanges") {
  const [task, shown] = await Promise.all([api.task(card), api.diff(card)]);
  openDialog(
    verdict === "approve" ? (
      <ApproveDialog task={task} shown={shown} andMerge={false} />
    ) : (
      <RequestChangesDialog task={task} shown={shown} />
    ),
  );
}

let lastMove: Promise<unknown> = Promise.resolve();

/** The card moves at once. The engine hears of moves in the order in which they were made. */
function reorder(task: Task, before: TaskNumber | undefined) {
  const queryKey = keys.board(task.project);
  void queryClient.cancelQueries({ queryKey }, { revert: false });
  queryClient.setQueryData<Task[]>(queryKey, (tasks = []) => {
    const others = tasks.filter(({ id }) => id !== task.id);
    const index = others.findIndex(({ id }) => id === before);
    return others.toSpliced(index < 0 ? others.length : index, 0, task);
  });
  lastMove = lastMove
    .then(() => api.act(task, { action: "move", before }))
    .catch(showProblem)
    .finally(() => void refresh(queryKey));
}
