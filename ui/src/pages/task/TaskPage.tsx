import { ChevronLeft } from "lucide-react";
import { useState } from "react";
import { PaletteIcon } from "../../actions/palette/Palette";
import { TaskActions } from "../../actions/TaskActions";
import { useTask } from "../../api/queries";
import type { Diff, Project, TaskDetail, TaskNumber } from "../../api/types";
import { Changes } from "../../features/diff/Changes";
import { AgentLog } from "../../features/log/AgentLog";
import { Timeline } from "../../features/timeline/Timeline";
import { Badge } from "../../kit/Badge";
import { Bar } from "../../kit/Bar";
import { PanelToggle, usePanelOpen, WithSidePanel } from "../../kit/SidePanel";
import { Empty, Unavailable } from "../../kit/States";
import { useHotkeys } from "../../lib/useHotkeys";
import { href, navigate } from "../../state/route";
import type { TaskTab } from "../../state/router";
import { taskRoute } from "../../state/router";
import { ScriptedBadge } from "../../widgets/agents/ScriptedBadge";
import { taskNumbers } from "../../widgets/names";
import { isOpen, stateOf, whenItStarts } from "../../widgets/task/status";
import { HAS_A_BUG, LoopGuide } from "../demo/LoopGuide";
import { TaskAlerts } from "./TaskAlerts";
import styles from "./TaskPage.module.css";
import { TaskPanel } from "./TaskPanel";

const TABS: [TaskTab, string][] = [
  ["changes", "Changes"],
  ["log", "Agent log"],
  ["timeline", "Timeline"],
];

export function TaskPage({ project, id }: { project: Project; id: TaskNumber }) {
  const query = useTask({ project: project.id, id });
  useHotkeys({ b: () => navigate(href.board(project.id)) });
  if (query.data) return <LoadedTask project={project} task={query.data} />;
  return (
    <>
      <Bar start={<BoardLink project={project} />} tabs={[]} end={null} />
      <Unavailable query={query} />
    </>
  );
}

function LoadedTask({ project, task }: { project: Project; task: TaskDetail }) {
  const tab: TaskTab = taskRoute.useParams().tab ?? "changes";
  // The rest of the address follows the cursor, which must not render the page.
  const turn = taskRoute.useSearch({ select: (search) => search.turn });
  const reviewer = taskRoute.useSearch({ select: (search) => search.reviewer });
  const [lastShown, setLastShown] = useState<Diff>();
  // On the other tabs, a verdict can still be given on the diff that was last shown, until there is a newer
  // revision.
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
            {project.demo && (task.title === HAS_A_BUG || task.mergedCommit) && (
              <LoopGuide project={project.id} />
            )}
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
