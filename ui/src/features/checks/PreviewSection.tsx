import { useJobs, useSettings } from "../../api/queries";
import type { Job, Task, TaskCommand } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { OutsideLink } from "../../kit/OutsideLink";
import { PanelRow, PanelSection } from "../../kit/SidePanel";
import { usePerform } from "../../state/perform";
import { JobRow } from "../../widgets/jobs/JobRow";
import styles from "../../widgets/jobs/Jobs.module.css";
import { useSetupJob } from "../../widgets/jobs/SetupProgress";
import { StatusIcon } from "../../widgets/jobs/StatusIcon";
import { isActive } from "../../widgets/jobs/states";

/** For trying the work out: the project's `[run]` commands in the task's worktree, and the ports that they get. */
export function PreviewSection({ task }: { task: Task }) {
  const commands = useSettings(task.project).data?.config?.run ?? {};
  const runs = (useJobs(task).data ?? []).filter(({ kind }) => kind === "run");
  const setup = useSetupJob(task);
  // A running command is listed even if muster.toml no longer has it, so that it can be stopped.
  const names = new Set([
    ...Object.keys(commands),
    ...runs.filter(({ state }) => state === "running").map(({ name }) => name),
  ]);
  const ports = Object.entries(task.ports);
  const isSetUp = setup && task.setup?.state === "passed";
  if (!task.worktree || (names.size + ports.length === 0 && !isSetUp)) return null;

  return (
    <PanelSection title="Run">
      {isSetUp && <JobRow owner={task} job={setup} />}
      {[...names].map((name) => (
        <PreviewCommand
          key={name}
          task={task}
          name={name}
          command={commands[name]}
          job={runs.find((job) => job.name === name)}
        />
      ))}
      {ports.length > 0 && <Dim>Ports: {ports.map(([name, port]) => `${name} ${port}`).join(", ")}</Dim>}
    </PanelSection>
  );
}

type Props = { task: Task; name: string; command: string | undefined; job: Job | undefined };

function PreviewCommand({ task, name, command, job }: Props) {
  const performing = usePerform(task);
  const running = job?.state === "running";
  const toggle: TaskCommand = running ? { action: "stopJob", job: job.id } : { action: "startRun", name };
  const control = (
    <Button
      size="small"
      aria-label={`${running ? "Stop" : "Start"} ${name}`}
      title={command}
      disabled={!running && isActive(task.setup?.state)}
      busy={performing.isPending}
      onClick={() => performing.mutate({ commands: [toggle] })}
    >
      {running ? "Stop" : "Start"}
    </Button>
  );
  if (!job) {
    return (
      <PanelRow status={control}>
        <StatusIcon state="none" />
        <span>{name}</span>
      </PanelRow>
    );
  }
  return (
    <div className={styles.job}>
      <JobRow owner={task} job={job} lines={3} status={control} />
      {running && job.url && (
        <p className={styles.detail}>
          <OutsideLink href={job.url}>Open preview</OutsideLink>
        </p>
      )}
    </div>
  );
}
