import type { Task } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { openDialog } from "../components/dialogs";
import { useHotkeys } from "../keys/useHotkeys";
import { MergeDialog } from "../merging/MergeDialog";
import { isProposed } from "../merging/request";
import { openUpdate, updateLabel } from "../merging/UpdateDialog";
import { openTrust } from "../settings/TrustDialog";
import { haltOf, isBusy, isOpen } from "../task/standing";
import { usePerform } from "./perform";
import { StartDialog, useStartsAtOnce } from "./StartDialog";

/** The one step that needs no look at the task, such as Start or Merge. Its key works while `selected`. */
export function QuickAction({ task, selected }: { task: Task; selected?: boolean }) {
  const performing = usePerform(task);
  const startsAtOnce = useStartsAtOnce(task);
  const action = choose();
  useHotkeys(selected && action?.key && !performing.isPending ? { [action.key]: action.run } : {});

  function choose() {
    if (task.actions.includes("restore")) {
      return { label: "Restore", run: () => performing.mutate({ commands: [{ action: "restore" }] }) };
    }
    if (!isOpen(task)) return;
    if (task.merging) {
      return {
        label: "Cancel merge",
        run: () => performing.mutate({ commands: [{ action: "cancelMerge" }] }),
      };
    }
    if (task.setup?.state === "untrusted" || task.checks?.state === "untrusted") {
      return { label: "Trust…", run: () => openTrust(task.project) };
    }
    const canMerge = task.actions.includes("merge");
    const conflicts = task.conflicts.some((conflict) => conflict.task === null);
    if (task.mergeProblem?.code === "merge_conflict" || (canMerge && conflicts)) {
      return { label: updateLabel(task), run: () => openUpdate(task) };
    }
    if (task.mergeProblem) return { label: "See why", run: () => navigate(href.task(task)) };
    if (canMerge && !isProposed(task)) {
      return { label: "Merge", key: "m", run: () => openDialog(<MergeDialog task={task} />) };
    }
    if (task.attention === "workflow" && task.workflow) {
      const run = href.run({ project: task.project, id: task.workflow.id });
      return { label: task.workflow.asks ? "Answer" : "See why", run: () => navigate(run) };
    }
    if (task.attention === "plan")
      return { label: "Read the plan", run: () => navigate(href.task(task, "log")) };
    if (task.run.resumeAt !== null) {
      return {
        label: "Retry now",
        key: "s",
        run: () => performing.mutate({ commands: [{ action: "start" }] }),
      };
    }
    if (task.run.silentSince !== null)
      return { label: "Stop", run: () => performing.mutate({ commands: [{ action: "stop" }] }) };
    const halt = haltOf(task);
    const unstarted =
      task.status === "pending" && task.actions.includes("start") && !isBusy(task) && !task.startsItself;
    if ((halt || unstarted) && task.waitingFor.length === 0) {
      return { label: halt?.remedy ?? "Start", key: "s", run: start };
    }
  }

  function start() {
    if (startsAtOnce) performing.mutate({ commands: [{ action: "start" }] });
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
