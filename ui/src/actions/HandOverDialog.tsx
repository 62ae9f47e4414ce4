import { useState } from "react";
import { AssigneeFields, useAgentChoices } from "../agents/AssigneeFields";
import { type Assignee, MYSELF } from "../agents/assignee";
import { useMembers } from "../api/queries";
import type { Task } from "../api/types";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { Field, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { isBusy, isOpen } from "../task/standing";
import { watchAgent } from "./afterwards";
import { useDialogJob } from "./perform";

export const canHandOver = (task: Task) => isOpen(task) && task.status !== "pending" && !task.merging;

export const openHandOver = (task: Task) => openDialog(<HandOverDialog task={task} />);

function HandOverDialog({ task }: { task: Task }) {
  const ready = useAgentChoices(task.project).filter((agent) => agent.installed);
  const likeliest = ready.find(({ name }) => name !== task.agent) ?? ready[0];
  const [chosen, setChosen] = useState<Partial<Assignee>>();
  const [message, setMessage] = useState("");
  const { submit, busy, error } = useDialogJob(task);
  const assignee = {
    ...MYSELF,
    agent: likeliest?.name ?? "",
    permissions: task.permissions,
    planFirst: task.plan !== null,
    ...chosen,
  };
  const member = useMembers(task.project).data?.find(({ name }) => name === assignee.owner);

  function handOver() {
    const { owner, agent, model, effort, permissions, planFirst } = assignee;
    const newcomer = owner ? { owner } : { agent, model, effort };
    const own = permissions === member?.permissions ? undefined : permissions;
    submit({
      commands: [{ action: "handOver", ...newcomer, permissions: own, planFirst, message }],
      done: watchAgent,
    });
  }

  return (
    <Dialog
      wide
      title={`Hand over #${task.id}`}
      onClose={closeDialog}
      onSubmit={handOver}
      footer={
        <SubmitButtons busy={busy} disabled={!assignee.owner && !assignee.agent}>
          Hand over
        </SubmitButtons>
      }
    >
      <Dim>
        {isBusy(task) && "The agent at work is stopped. "}The newcomer gets the files as they are, and begins
        its own conversation.
      </Dim>
      <AssigneeFields
        project={task.project}
        value={assignee}
        purpose="handOver"
        onChange={(fields) => setChosen({ ...chosen, ...fields })}
      />
      <Field label="Message for the newcomer">
        {(id) => (
          <TextArea
            id={id}
            placeholder="Optional"
            value={message}
            onChange={(event) => setMessage(event.target.value)}
          />
        )}
      </Field>
      <ProblemNote error={error} />
    </Dialog>
  );
}
