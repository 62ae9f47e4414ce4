import { useSettings } from "../api/queries";
import type { Diff, TaskCommand, TaskDetail } from "../api/types";
import { openDialog } from "../components/dialogs";
import { showCurrentDiff } from "../diff/state/currentDiff";
import { EditTaskDialog } from "../editing/EditTaskDialog";
import { MergeDialog } from "../merging/MergeDialog";
import { afterApproval, queueMergeAsChosen } from "../merging/request";
import { SuccessorDialog } from "../merging/SuccessorDialog";
import { openUpdate, updateLabel } from "../merging/UpdateDialog";
import { haltOf, isBusy, isOpen } from "../task/standing";
import { canRunWorkflow, openRunDialog } from "../workflows/RunDialog";
import { runUnderWay } from "../workflows/standing";
import { announceDeletion, openNextReview, watchAgent } from "./afterwards";
import { approval, approveLabel, needsConfirming } from "./approval";
import { CloseDialog } from "./CloseDialog";
import { canHandOver, openHandOver } from "./HandOverDialog";
import { type Job, usePerform } from "./perform";
import { isLegal, type Step } from "./prominence";
import { openReviewers } from "./RequestReviewDialog";
import { StartDialog, useStartsAtOnce } from "./StartDialog";
import { ApproveDialog, RequestChangesDialog } from "./VerdictDialogs";

export type Control = { label: string; run: () => void; keyHint?: string; step?: Step };

/**
 * What can be done to a task, for its buttons, its menu and the palette. `commands` are the legal ones, in groups.
 * With no diff `shown`, there is nothing for a verdict to be on, and the way to the diff stands in for both.
 */
export function useTaskCommands(task: TaskDetail, shown: Diff | undefined) {
  const performing = usePerform(task);
  const send = (command: TaskCommand, done?: Job["done"]) => performing.mutate({ commands: [command], done });
  const readChanges = () => showCurrentDiff(task);
  const can = (step: Step) => isLegal(task, step);
  const automatic = afterApproval(task, useSettings(task.project).data?.config);
  const startsAtOnce = useStartsAtOnce(task);
  const succeed = (revert: boolean) => openDialog(<SuccessorDialog task={task} revert={revert} />);
  const counts = shown?.counts ?? task.counts;

  function approve(andMerge: boolean) {
    if (!shown) readChanges();
    else if (needsConfirming(shown))
      openDialog(<ApproveDialog task={task} shown={shown} andMerge={andMerge} />);
    else performing.mutate(approval(task, shown, andMerge));
  }

  const chooseAndStart = () => openDialog(<StartDialog task={task} done={watchAgent} />);
  const mergeAndGoOn = () => (can("merge") ? send(queueMergeAsChosen(task), openNextReview) : approve(true));

  const controls: Record<Step, Control> = {
    start: {
      label: haltOf(task)?.remedy ?? "Start",
      run: () => (startsAtOnce ? send({ action: "start" }, watchAgent) : chooseAndStart()),
    },
    stop: {
      label: runUnderWay(task)
        ? "Stop the run"
        : task.startsItself
          ? "Hold"
          : task.column === "review"
            ? "Stop review"
            : "Stop",
      run: () => send({ action: "stop" }),
    },
    complete: { label: "Complete", run: () => send({ action: "complete" }) },
    requestReview: {
      label: task.column === "review" ? "Assign reviewers…" : "Request review…",
      run: () => openReviewers(task),
    },
    requestChanges: {
      label: "Request changes",
      keyHint: "Shift+R",
      run: () => (shown ? openDialog(<RequestChangesDialog task={task} shown={shown} />) : readChanges()),
    },
    approve: { label: approveLabel(counts, automatic), keyHint: "Shift+A", run: () => approve(false) },
    merge: { label: "Merge", keyHint: "m", run: () => openDialog(<MergeDialog task={task} />) },
    cancelMerge: { label: "Cancel merge", run: () => send({ action: "cancelMerge" }) },
    reopen: { label: "Reopen", run: () => send({ action: "reopen" }) },
    close: { label: "Close without merging…", run: () => openDialog(<CloseDialog task={task} />) },
    delete: { label: "Delete", run: () => send({ action: "delete" }, announceDeletion) },
    restore: { label: "Restore", run: () => send({ action: "restore" }) },
  };

  const startable = can("start") && !isBusy(task) && task.waitingFor.length === 0;
  const legal = (step: Step) => can(step) && { ...controls[step], step };
  const when = (holds: unknown, label: string, run: () => void, keyHint?: string) =>
    Boolean(holds) && { label, run, keyHint };
  const groups: (Control | false)[][] = [
    [
      (startable || task.run.resumeAt !== null) && legal("start"),
      legal("stop"),
      when(startable, "Start with…", chooseAndStart),
      when(canHandOver(task), "Hand over…", () => openHandOver(task)),
      when(canRunWorkflow(task), "Run a workflow…", () => openRunDialog(task)),
      legal("complete"),
      legal("requestReview"),
      legal("requestChanges"),
      legal("approve"),
      when(
        can("approve") || can("merge"),
        `${can("merge") ? "Merge" : "Approve, merge"} and open the next`,
        mergeAndGoOn,
        "Shift+M",
      ),
      legal("merge"),
      legal("cancelMerge"),
      when(
        isOpen(task) && task.column !== "approved" && !task.merging && counts.accepted > 0,
        "Merge accepted hunks…",
        () => openDialog(<MergeDialog task={task} acceptedOnly />),
      ),
      when(isOpen(task) && task.behind, `${updateLabel(task)}…`, () => openUpdate(task)),
      when(task.mergedCommit, "Follow up…", () => succeed(false)),
      when(task.landed.length > 0, "Revert…", () => succeed(true)),
      legal("reopen"),
      legal("restore"),
    ],
    [
      when(isOpen(task), "Edit…", () => openDialog(<EditTaskDialog task={task} />)),
      when(task.worktree, "Open in editor", () => send({ action: "open" })),
      when(task.worktree, "Open in terminal", () => send({ action: "open", terminal: true })),
    ],
    [legal("close"), legal("delete")],
  ];
  const commands = groups.map((group) => group.filter((command) => command !== false));
  return { controls, commands, performing, mergeAndGoOn };
}
