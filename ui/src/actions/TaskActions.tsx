import { Ellipsis } from "lucide-react";
import { useSettings } from "../api/queries";
import type { Diff, TaskCommand, TaskDetail } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { openDialog } from "../components/dialogs";
import { Menu, MenuItem, MenuSeparator } from "../components/Menu";
import { taskNumbers } from "../components/wording";
import { EditTaskDialog } from "../editing/EditTaskDialog";
import { openHelp } from "../keys/HelpDialog";
import { useHotkeys } from "../keys/useHotkeys";
import { MergeDialog } from "../merging/MergeDialog";
import { afterApproval, queueMerge } from "../merging/request";
import { SuccessorDialog } from "../merging/SuccessorDialog";
import { openUpdate, updateLabel } from "../merging/UpdateDialog";
import { haltOf, isBusy, isOpen, openThreads } from "../task/standing";
import { canRunWorkflow, openRunDialog } from "../workflows/RunDialog";
import { runUnderWay } from "../workflows/standing";
import { announceDeletion, openNextReview, watchAgent } from "./afterwards";
import { approval, approveLabel, needsConfirming } from "./approval";
import { CloseDialog } from "./CloseDialog";
import { canHandOver, openHandOver } from "./HandOverDialog";
import { type Job, usePerform } from "./perform";
import { isLegal, prominentSteps, type Step } from "./prominence";
import { openReviewers } from "./RequestReviewDialog";
import { StartDialog, useStartsAtOnce } from "./StartDialog";
import { ApproveDialog, RequestChangesDialog } from "./VerdictDialogs";

type Control = { label: string; run: () => void; keyHint?: string };

/** With no diff `shown`, there is nothing for a verdict to be on, and the way to the diff stands in for both. */
export function TaskActions({ task, shown }: { task: TaskDetail; shown: Diff | undefined }) {
  const performing = usePerform(task);
  const send = (command: TaskCommand, done?: Job["done"]) => performing.mutate({ commands: [command], done });
  const readChanges = () => navigate(href.task(task));
  const can = (step: Step) => isLegal(task, step);
  const automatic = afterApproval(task, useSettings(task.project).data?.config);
  const startsAtOnce = useStartsAtOnce(task);
  const succeed = (revert: boolean) => openDialog(<SuccessorDialog task={task} revert={revert} />);
  const counts = shown?.counts ?? task.counts;

  function approve(andMerge: boolean) {
    if (!shown) readChanges();
    else if (needsConfirming(shown))
      openDialog(<ApproveDialog task={task} shown={shown} andMerge={andMerge} />);
    else performing.mutate(approval(shown, andMerge));
  }

  const chooseAndStart = () => openDialog(<StartDialog task={task} done={watchAgent} />);
  const mergeAndGoOn = () => (can("merge") ? send(queueMerge(), openNextReview) : approve(true));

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

  const idle = !performing.isPending;
  useHotkeys({
    "Shift+A": idle && can("approve") && controls.approve.run,
    "Shift+R": idle && can("requestChanges") && controls.requestChanges.run,
    m: idle && can("merge") && controls.merge.run,
    "Shift+M": idle && (can("approve") || can("merge")) && mergeAndGoOn,
  });

  const prominent = prominentSteps(task, counts.rejected > 0 || openThreads(task).length > 0);
  const buttons = prominent.filter((step) => shown || (step !== "approve" && step !== "requestChanges"));
  const mustRead = !shown && prominent.includes("approve");
  const blocked = task.waitingFor.length > 0;
  const item = (step: Step) =>
    can(step) &&
    !prominent.includes(step) && (
      <MenuItem onSelect={controls[step].run} keyHint={controls[step].keyHint} danger={step === "delete"}>
        {controls[step].label}
      </MenuItem>
    );

  return (
    <>
      {mustRead && (
        <Button variant="primary" onClick={readChanges}>
          Review changes
        </Button>
      )}
      {buttons
        // A button keeps its place when another becomes the primary one.
        .toSorted((a, b) => Number(b === "requestChanges") - Number(a === "requestChanges"))
        .map((step) => (
          <Button
            key={step}
            variant={step === prominent[0] && step !== "stop" && step !== "cancelMerge" ? "primary" : "plain"}
            keyHint={controls[step].keyHint}
            title={step === "start" && blocked ? `Waits for ${taskNumbers(task.waitingFor)}` : undefined}
            disabled={!idle || (step === "start" && blocked)}
            busy={!idle && performing.variables?.commands[0]?.action === step}
            onClick={controls[step].run}
          >
            {controls[step].label}
          </Button>
        ))}
      {task.mergedCommit && <Button onClick={() => succeed(false)}>Follow up</Button>}
      <Menu
        trigger={
          <Button variant="quiet" aria-label="More actions">
            <Ellipsis size={16} />
          </Button>
        }
      >
        {can("start") && !isBusy(task) && !blocked && (
          <MenuItem onSelect={chooseAndStart}>Start with…</MenuItem>
        )}
        {canHandOver(task) && <MenuItem onSelect={() => openHandOver(task)}>Hand over…</MenuItem>}
        {canRunWorkflow(task) && <MenuItem onSelect={() => openRunDialog(task)}>Run a workflow…</MenuItem>}
        {item("complete")}
        {item("requestReview")}
        {item("approve")}
        {(can("approve") || can("merge")) && (
          <MenuItem keyHint="Shift+M" onSelect={mergeAndGoOn}>
            {can("merge") ? "Merge" : "Approve, merge"} and open the next
          </MenuItem>
        )}
        {item("merge")}
        {isOpen(task) && task.column !== "approved" && !task.merging && counts.accepted > 0 && (
          <MenuItem onSelect={() => openDialog(<MergeDialog task={task} acceptedOnly />)}>
            Merge accepted hunks…
          </MenuItem>
        )}
        {isOpen(task) && task.behind && (
          <MenuItem onSelect={() => openUpdate(task)}>{updateLabel(task)}…</MenuItem>
        )}
        {task.landed.length > 0 && <MenuItem onSelect={() => succeed(true)}>Revert…</MenuItem>}
        {item("reopen")}
        <MenuSeparator />
        {isOpen(task) && (
          <MenuItem onSelect={() => openDialog(<EditTaskDialog task={task} />)}>Edit…</MenuItem>
        )}
        {task.worktree && (
          <>
            <MenuItem onSelect={() => send({ action: "open" })}>Open in editor</MenuItem>
            <MenuItem onSelect={() => send({ action: "open", terminal: true })}>Open in terminal</MenuItem>
          </>
        )}
        <MenuItem keyHint="?" onSelect={openHelp}>
          Keyboard shortcuts
        </MenuItem>
        <MenuSeparator />
        {item("close")}
        {item("delete")}
      </Menu>
    </>
  );
}
