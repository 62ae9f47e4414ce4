import { useState } from "react";
import { api } from "../api/client";
import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { Caution } from "../components/Caution";
import { Composer } from "../components/Composer";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { nameList } from "../components/wording";
import { shown, useTaskWorkflows } from "./queries";
import { canRunWorkflow, openRunDialog } from "./RunDialog";
import { isLacking } from "./standing";

/** The required workflows that approval waits for, if there are any. */
export function RequiredWorkflows({ task, onWaived }: { task: Task; onWaived?: () => void }) {
  const lacking = useTaskWorkflows(task).data?.filter(isLacking) ?? [];
  const [waiving, setWaiving] = useState(false);
  if (lacking.length === 0) return null;

  async function waive(reason: string) {
    await shown(task.project, api.waiveWorkflows(task, reason));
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
