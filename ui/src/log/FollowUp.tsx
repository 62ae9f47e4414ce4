import { runCommand } from "../api/queries";
import type { SlashCommand, Task, TaskDetail } from "../api/types";
import { AttachButton, ChosenFiles } from "../attachments/Attachments";
import { useFiles } from "../attachments/useFiles";
import { ButtonRow } from "../components/ButtonRow";
import type { Completion } from "../components/Completions";
import { Composer } from "../components/Composer";
import { showNotice } from "../components/toast";
import { Activity } from "../task/Activity";
import { doerOf, isBusy } from "../task/standing";
import styles from "./AgentLog.module.css";

export function FollowUp({ task }: { task: TaskDetail }) {
  const files = useFiles(task.uuid);
  const inTurn = task.run.state === "running";

  async function send(text: string, interrupt: boolean) {
    await files.send(task, (attachments) =>
      runCommand(task, { action: "followUp", text, interrupt, attachments }),
    );
    if (inTurn && !interrupt) showNotice(`Queued. ${doerOf(task)} reads it when this turn ends`);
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
        placeholder={`Send ${doerOf(task)} a follow-up${task.commands.length > 0 ? ", or type / for its commands" : ""}. ${effect(task)}`}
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
