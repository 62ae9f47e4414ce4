import type { Task } from "../api/types";
import { Dialog } from "../kit/Dialog";
import { Dim } from "../kit/Dim";
import { Field, TextArea } from "../kit/Field";
import { ProblemNote } from "../kit/ProblemText";
import { SubmitButtons } from "../kit/SubmitButtons";
import { closeDialog, openDialog } from "../state/dialogs";
import { useForm } from "../state/forms";
import { useDialogJob } from "../state/perform";
import { AssigneeFields, useAgentChoices, useAssigneesLoading } from "../widgets/agents/AssigneeFields";
import { type Assignee, MYSELF } from "../widgets/agents/assignee";
import { isBusy, isOpen } from "../widgets/task/status";
import { watchAgent } from "./afterCommand";

export const canHandOver = (task: Task) => isOpen(task) && task.status !== "pending" && !task.merging;

export const openHandOver = (task: Task) => openDialog(<HandOverDialog task={task} />);

function HandOverDialog({ task }: { task: Task }) {
  const ready = useAgentChoices(task.project).filter((agent) => agent.installed);
  const likeliest = ready.find(({ name }) => name !== task.agent) ?? ready[0];
  const isLoading = useAssigneesLoading(task.project);
  const form = useForm(`form.handOver.${task.uuid}`, {
    ...MYSELF,
    // A runner may have agents that this machine lacks.
    agent: likeliest?.name ?? (task.runner && task.agent) ?? "",
    runner: task.runner ?? "",
    permissions: task.permissions as Assignee["permissions"],
    planFirst: task.plan !== null,
    message: "",
  });
  const { message, ...assignee } = form.values;
  const { submit, busy, error } = useDialogJob(task);

  function handOver() {
    const { owner, agent, model, effort, runner, permissions, planFirst } = assignee;
    const newcomer = owner ? { owner } : { agent, model, effort };
    submit({
      commands: [{ action: "handOver", ...newcomer, runner, permissions, planFirst, message }],
      done(handedOver) {
        form.discard();
        watchAgent(handedOver);
      },
    });
  }

  return (
    <Dialog
      wide
      title={`Hand over #${task.id}`}
      onClose={closeDialog}
      onSubmit={handOver}
      isLoading={isLoading}
      footer={
        <SubmitButtons draft={form} busy={busy} disabled={!assignee.owner && !assignee.agent}>
          Hand over
        </SubmitButtons>
      }
    >
      <Dim>
        {isBusy(task) && "The agent at work is stopped. "}The newcomer gets the files as they are, and begins
        its own conversation.
      </Dim>
      <AssigneeFields project={task.project} value={assignee} purpose="handOver" onChange={form.edit} />
      <Field label="Message for the newcomer">
        {(id) => (
          <TextArea
            id={id}
            placeholder="Optional"
            value={message}
            onChange={(event) => form.edit({ message: event.target.value })}
          />
        )}
      </Field>
      <ProblemNote error={error} />
    </Dialog>
  );
}
