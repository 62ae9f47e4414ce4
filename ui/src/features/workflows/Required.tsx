import { useState } from "react";
import { api } from "../../api/client";
import type { Task } from "../../api/types";
import { afterRefresh, useTaskWorkflows } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { Dialog } from "../../kit/Dialog";
import { closeDialog } from "../../state/dialogs";
import { Composer } from "../../widgets/Composer";
import { nameList } from "../../widgets/names";
import { needsPass } from "../../widgets/workflows/status";
import { canRunWorkflow, openRunDialog } from "./RunDialog";

/** The required workflows that approval waits for, if there are any. */
export function RequiredWorkflows({ task, onWaived }: { task: Task; onWaived?: () => void }) {
  const lacking = useTaskWorkflows(task).data?.filter(needsPass) ?? [];
  const [waiving, setWaiving] = useState(false);
  if (lacking.length === 0) return null;

  async function waive(reason: string) {
    await afterRefresh(task.project, api.waiveWorkflows(task, reason));
    setWaiving(false);
    onWaived?.();
  }

  const offers = !waiving && (
    <>
      {lacking.map(({ name }) => (
        <Button
          key={name}
          size="small"
          disabled={!canRunWorkflow(task)}
          onClick={() => openRunDialog(task, name)}
        >
          Run {name}…
        </Button>
      ))}
      {lacking.every(({ requirement }) => requirement === "waivable") && (
        <Button size="small" onClick={() => setWaiving(true)}>
          Waive…
        </Button>
      )}
    </>
  );
  return (
    <>
      <Caution offers={offers}>
        Approval waits for a pass of <b>{nameList(lacking.map(({ name }) => name))}</b> on these files.
      </Caution>
      {waiving && (
        <Composer
          task={task}
          draftKey="waiver:workflows"
          label="Reason to waive"
          placeholder="Why may this small fix go without? The reason is recorded"
          submitLabel="Waive"
          autoFocus
          onSubmit={waive}
          onCancel={() => setWaiving(false)}
        />
      )}
    </>
  );
}

export function RequiredDialog({ task, onWaived }: { task: Task; onWaived: () => void }) {
  return (
    <Dialog title={`#${task.id} is not approved yet`} onClose={closeDialog}>
      <RequiredWorkflows
        task={task}
        onWaived={() => {
          closeDialog();
          onWaived();
        }}
      />
    </Dialog>
  );
}
