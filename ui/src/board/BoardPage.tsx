import { useAttention, useDeletedTasks, useTasks } from "../api/queries";
import type { Project } from "../api/types";
import { Button } from "../components/Button";
import { openDialog } from "../components/dialogs";
import { PanelToggle, usePanelOpen, WithSidePanel } from "../components/SidePanel";
import { Unavailable } from "../components/States";
import { NewTaskDialog } from "../editing/NewTaskDialog";
import { Goals } from "../goals/Goals";
import { useHotkeys } from "../keys/useHotkeys";
import { Conversation } from "../messages/Conversation";
import { ProjectBar } from "../projects/ProjectBar";
import { SettingsOffer } from "../settings/SettingsOffer";
import { Board } from "./Board";
import { DemoGuide } from "./DemoGuide";
import { EmptyBoard } from "./EmptyBoard";
import { countNeeds, NeedsYou } from "./NeedsYou";
import { askTheLead, useWaysIntoPanel } from "./panel";
import { TeamGlance } from "./TeamGlance";

export function BoardPage({ project }: { project: Project }) {
  const tasks = useTasks(project.id);
  const deleted = useDeletedTasks(project.id).data;
  const waiting = countNeeds(useAttention().data);
  const newTask = () => openDialog(<NewTaskDialog project={project} />);
  const panelOpen = usePanelOpen();
  useHotkeys({ c: newTask, a: !panelOpen && (() => askTheLead(project.id)) });
  useWaysIntoPanel(project.id);

  return (
    <>
      <ProjectBar project={project} page="board">
        <PanelToggle waiting={waiting} />
        <Button variant="primary" keyHint="c" onClick={newTask}>
          New task
        </Button>
      </ProjectBar>
      <WithSidePanel
        label="Needs you, and the team"
        below={<Conversation project={project.id} />}
        panel={
          <>
            <NeedsYou project={project.id} />
            <SettingsOffer project={project} />
            <Goals project={project.id} />
            {project.demo && tasks.data && <DemoGuide project={project.id} tasks={tasks.data} />}
            <TeamGlance project={project.id} tasks={tasks.data ?? []} />
          </>
        }
      >
        {!tasks.data ? (
          <Unavailable query={tasks} />
        ) : tasks.data.length === 0 && !deleted?.length ? (
          <EmptyBoard project={project} onNewTask={newTask} />
        ) : (
          <Board project={project.id} tasks={tasks.data} deleted={deleted} />
        )}
      </WithSidePanel>
    </>
  );
}
