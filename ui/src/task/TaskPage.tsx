import { ChevronLeft } from "lucide-react";
import { useState } from "react";
import { TaskActions } from "../actions/TaskActions";
import { ScriptedBadge } from "../agents/ScriptedBadge";
import { useTask } from "../api/queries";
import type { Diff, Project, TaskDetail } from "../api/types";
import { href, navigate, type Route, type TaskTab } from "../app/route";
import { Badge } from "../components/Badge";
import { Bar } from "../components/Bar";
import { PanelToggle, usePanelOpen, WithSidePanel } from "../components/SidePanel";
import { Empty, Unavailable } from "../components/States";
import { taskNumbers } from "../components/wording";
import { Changes } from "../diff/Changes";
import { useHotkeys } from "../keys/useHotkeys";
import { AgentLog } from "../log/AgentLog";
import { PaletteIcon } from "../palette/Palette";
import { Timeline } from "../timeline/Timeline";
import { isOpen, stateOf, whenItStarts } from "./standing";
import { TaskAlerts } from "./TaskAlerts";
import styles from "./TaskPage.module.css";
import { TaskPanel } from "./TaskPanel";

type Props = { project: Project; route: Extract<Route, { page: "task" }> };

const TABS: [TaskTab, string][] = [
  ["changes", "Changes"],
  ["log", "Agent log"],
  ["timeline", "Timeline"],
];

export function TaskPage({ project, route }: Props) {
  const query = useTask(route);
  useHotkeys({ b: () => navigate(href.board(project.id)) });
  if (query.data) return <LoadedTask project={project} route={route} task={query.data} />;
  return (
    <>
      <Bar start={<BoardLink project={project} />} tabs={[]} end={null} />
      <Unavailable query={query} />
    </>
  );
}

function LoadedTask({ project, route: { tab, turn, reviewer }, task }: Props & { task: TaskDetail }) {
  const [lastShown, setLastShown] = useState<Diff>();
  // On another tab, the diff that was read still stands for a verdict until the work moves on.
  const shown = tab === "changes" || lastShown?.revision === task.revision ? lastShown : undefined;
  const panelOpen = usePanelOpen();
  const state = stateOf(task);
  const findings = shown?.findings ?? [];
  const alerts = <TaskAlerts task={task} findings={findings} besideLog={tab === "log"} />;
  useHotkeys(
    Object.fromEntries(TABS.map(([name], index) => [index + 1, () => navigate(href.task(task, name))])),
  );

  return (
    <>
      <Bar
        start={
          <>
            <BoardLink project={project} />
            <span className={styles.number}>#{task.id}</span>
            <h1 className={styles.title} title={task.title}>
              {task.title}
            </h1>
            <Badge tone={state.tone}>{state.title}</Badge>
            {project.demo && <ScriptedBadge />}
          </>
        }
        tabs={TABS.map(([name, label]) => ({ label, href: href.task(task, name), current: name === tab }))}
        end={
          <>
            <TaskActions task={task} shown={shown} />
            <PaletteIcon />
            <PanelToggle />
          </>
        }
      />
      <WithSidePanel
        label="About the task"
        panel={
          <>
            {alerts}
            <TaskPanel task={task} findings={findings} />
          </>
        }
      >
        {!panelOpen && alerts}
        <div className={styles.tab}>
          {tab === "changes" &&
            (task.worktree || task.revision ? (
              <Changes task={task} onShown={setLastShown} />
            ) : (
              <NotStarted task={task} />
            ))}
          {tab === "log" && <AgentLog key={turn} task={task} turn={turn} reviewer={reviewer} />}
          {tab === "timeline" && <Timeline task={task} />}
        </div>
      </WithSidePanel>
    </>
  );
}

function BoardLink({ project }: { project: Project }) {
  return (
    <a className={styles.back} href={href.board(project.id)} title={`The board of ${project.name}  B`}>
      <ChevronLeft size={14} />
      Board
    </a>
  );
}

function NotStarted({ task }: { task: TaskDetail }) {
  if (!isOpen(task)) return <Empty title="No changes">This task was never started.</Empty>;
  if (task.startsItself) return <Empty title="No changes yet">{whenItStarts(task)}.</Empty>;
  return (
    <Empty title="No changes yet">
      {task.waitingFor.length > 0
        ? `This task can start after ${taskNumbers(task.waitingFor)}.`
        : "Start the task to give it a worktree. Its changes show here as they are made."}
    </Empty>
  );
}
