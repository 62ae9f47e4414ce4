import { Ellipsis } from "lucide-react";
import { Fragment, useEffect } from "react";
import type { Diff, TaskDetail } from "../api/types";
import { Button } from "../components/Button";
import { openDialog } from "../components/dialogs";
import { Menu, MenuItem, MenuSeparator } from "../components/Menu";
import { taskNumbers } from "../components/wording";
import { showCurrentDiff } from "../diff/state/currentDiff";
import { openHelp } from "../keys/HelpDialog";
import { useHotkeys } from "../keys/useHotkeys";
import { SuccessorDialog } from "../merging/SuccessorDialog";
import { diffOnScreen } from "../palette/subject";
import { openThreads } from "../task/standing";
import { useTaskCommands } from "./controls";
import { isLegal, prominentSteps, type Step } from "./prominence";

export function TaskActions({ task, shown }: { task: TaskDetail; shown: Diff | undefined }) {
  const { controls, commands, performing, mergeAndGoOn } = useTaskCommands(task, shown);
  const can = (step: Step) => isLegal(task, step);
  const counts = shown?.counts ?? task.counts;

  useEffect(() => {
    diffOnScreen.set(shown);
    return () => diffOnScreen.set(undefined);
  }, [shown]);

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

  return (
    <>
      {mustRead && (
        <Button variant="primary" onClick={() => showCurrentDiff(task)}>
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
      {task.mergedCommit && (
        <Button onClick={() => openDialog(<SuccessorDialog task={task} revert={false} />)}>Follow up</Button>
      )}
      <Menu
        trigger={
          <Button variant="quiet" aria-label="More actions">
            <Ellipsis size={16} />
          </Button>
        }
      >
        {commands.map((group) => (
          <Fragment key={commands.indexOf(group)}>
            {group
              .filter(({ step }) => !step || !prominent.includes(step))
              .map(({ label, run, keyHint, step }) => (
                <MenuItem key={label} onSelect={run} keyHint={keyHint} danger={step === "delete"}>
                  {label}
                </MenuItem>
              ))}
            <MenuSeparator />
          </Fragment>
        ))}
        <MenuItem keyHint="?" onSelect={openHelp}>
          Keyboard shortcuts
        </MenuItem>
      </Menu>
    </>
  );
}
