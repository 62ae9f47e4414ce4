import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { openDialog } from "../components/dialogs";
import { useHotkeys } from "../keys/useHotkeys";
import { doerOf, haltOf, isBusy } from "../task/standing";
import { MergeDialog } from "./MergeDialog";
import { usePerform } from "./perform";
import { sendBackForConflict } from "./remedies";
import { StartDialog } from "./StartDialog";

/** The one step that needs no look at the task, such as Start or Merge. Its key works while `selected`. */
export function QuickAction({ task, selected }: { task: Task; selected?: boolean }) {
  const performing = usePerform(task);
  const action = choose();
  useHotkeys(selected && action?.key && !performing.isPending ? { [action.key]: action.run } : {});

  function choose() {
    if (task.actions.includes("restore")) {
      return { label: "Restore", run: () => performing.mutate({ commands: [{ action: "restore" }] }) };
    }
    if (task.mergeProblem?.code === "merge_conflict") {
      const commands = [sendBackForConflict(task, task.mergeProblem)];
      return { label: "Send it back", run: () => performing.mutate({ commands }) };
    }
    if (task.actions.includes("merge")) {
      return { label: "Merge", key: "m", run: () => openDialog(<MergeDialog task={task} />) };
    }
    const halt = haltOf(task);
    const unstarted = task.status === "pending" && task.actions.includes("start") && !isBusy(task);
    if ((halt || unstarted) && task.waitingFor.length === 0) {
      return { label: halt?.remedy ?? "Start", key: "s", run: start };
    }
  }

  function start() {
    if (doerOf(task)) performing.mutate({ commands: [{ action: "start" }] });
    else openDialog(<StartDialog task={task} />);
  }

  if (!action) return null;
  return (
    <Button
      size="small"
      keyHint={selected ? action.key : undefined}
      busy={performing.isPending}
      onClick={action.run}
    >
      {action.label}
    </Button>
  );
}
