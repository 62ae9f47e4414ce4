import { usePerform } from "../actions/perform";
import { useJobs, useSettings } from "../api/queries";
import type { Job, Task, TaskCommand } from "../api/types";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { OutsideLink } from "../components/OutsideLink";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { JobRow } from "./JobRow";
import styles from "./Jobs.module.css";
import { Mark } from "./Mark";
import { useSetupJob } from "./SetupProgress";
import { isActive } from "./states";

/** Trying the work: the project's `[run]` commands in the task's worktree, and the ports that they get. */
export function RunSection({ task }: { task: Task }) {
  const commands = useSettings(task.project).data?.config?.run ?? {};
  const runs = (useJobs(task).data ?? []).filter(({ kind }) => kind === "run");
  const setup = useSetupJob(task);
  // One that has left muster.toml still has to be stopped.
  const names = new Set([
    ...Object.keys(commands),
    ...runs.filter(({ state }) => state === "running").map(({ name }) => name),
  ]);
  const ports = Object.entries(task.ports);
  const isSetUp = setup && task.setup?.state === "passed";
  if (!task.worktree || (names.size + ports.length === 0 && !isSetUp)) return null;

  return (
    <PanelSection title="Run">
      {isSetUp && <JobRow task={task} job={setup} />}
      {[...names].map((name) => (
        <RunCommand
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

function RunCommand({ task, name, command, job }: Props) {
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
      <PanelRow standing={control}>
        <Mark state="none" />
        <span>{name}</span>
      </PanelRow>
    );
  }
  return (
    <div className={styles.job}>
      <JobRow task={task} job={job} lines={3} standing={control} />
      {running && job.url && (
        <p className={styles.detail}>
          <OutsideLink href={job.url}>Open preview</OutsideLink>
        </p>
      )}
    </div>
  );
}
