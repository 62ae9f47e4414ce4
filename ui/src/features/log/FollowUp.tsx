import { runCommand } from "../../api/queries";
import type { SlashCommand, Task, TaskDetail } from "../../api/types";
import { ButtonRow } from "../../kit/ButtonRow";
import type { Completion } from "../../kit/Completions";
import { showNotice } from "../../lib/toast";
import { AttachButton, ChosenFiles } from "../../widgets/attachments/Attachments";
import { useFiles } from "../../widgets/attachments/useFiles";
import { Composer } from "../../widgets/Composer";
import { Activity } from "../../widgets/task/Activity";
import { assigneeNameOf, isBusy } from "../../widgets/task/status";
import styles from "./AgentLog.module.css";

export function FollowUp({ task }: { task: TaskDetail }) {
  const files = useFiles(`followUp.${task.uuid}`);
  const inTurn = task.run.state === "running";

  async function send(text: string, interrupt: boolean) {
    await files.send(task, (attachments) =>
      runCommand(task, { action: "followUp", text, interrupt, attachments }),
    );
    if (inTurn && !interrupt) showNotice(`Queued. ${assigneeNameOf(task)} reads it when this turn ends`);
  }

  return (
    <div className={styles.followUp} {...files.receiver}>
      <ButtonRow>
        <ChosenFiles files={files} />
      </ButtonRow>
      <Composer
        task={task}
        draftKey="task:followUp"
        label="Follow-up"
        placeholder={`Send ${assigneeNameOf(task)} a follow-up${task.commands.length > 0 ? ", or type / for its commands" : ""}. ${effect(task)}`}
        submitLabel={inTurn ? "Queue" : "Send"}
        onSubmit={(text) => send(text, false)}
        alternative={
          inTurn ? { label: "Interrupt and send", onSubmit: (text) => send(text, true) } : undefined
        }
        complete={(text) => matching(task.commands, text)}
      >
        <div className={styles.activity}>{isBusy(task) && <Activity run={task.run} />}</div>
        <AttachButton files={files} />
      </Composer>
    </div>
  );
}

function effect(task: Task) {
  if (isBusy(task)) return "It is queued for the next turn.";
  return task.status === "completed" ? "This reopens the task." : "";
}

function matching(commands: SlashCommand[], text: string): Completion[] {
  if (!text.startsWith("/")) return [];
  return commands
    .filter(({ name }) => `/${name}`.toLowerCase().startsWith(text.toLowerCase()))
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map(({ name, description, hint }) => ({
      label: `/${name} ${hint ?? ""}`.trim(),
      about: description,
      text: `/${name} `,
    }));
}
