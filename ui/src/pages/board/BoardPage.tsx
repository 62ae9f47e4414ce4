import { DropHandler } from "../../actions/dropCard";
import { QuickAction } from "../../actions/QuickAction";
import { useRecentAgentTasks } from "../../api/outline";
import { useAttention } from "../../api/queries";
import type { Project } from "../../api/types";
import { Board } from "../../features/board/Board";
import type { CardActions } from "../../features/board/cardActions";
import { CardActionsContext } from "../../features/board/cardActions";
import { askTheLead, usePanelRequests } from "../../features/board/panel";
import { WhileAway } from "../../features/digest/WhileAway";
import { NewTaskDialog } from "../../features/editing/NewTaskDialog";
import { SettingsOffer } from "../../features/settings/SettingsOffer";
import { Goals } from "../../features/team/goals/Goals";
import { Conversation } from "../../features/team/messages/Conversation";
import { TeamSummary } from "../../features/team/TeamSummary";
import { Button } from "../../kit/Button";
import { PanelToggle, usePanelOpen, WithSidePanel } from "../../kit/SidePanel";
import { useHotkeys } from "../../lib/useHotkeys";
import { openDialog } from "../../state/dialogs";
import { countNeeds } from "../../widgets/needs";
import { ProjectBar } from "../bar/ProjectBar";
import { DemoGuide } from "../demo/DemoGuide";
import { EmptyBoard } from "./EmptyBoard";
import { NeedsYou } from "./NeedsYou";

const CARD_ACTIONS: CardActions = { QuickAction, DropHandler };

export function BoardPage({ project }: { project: Project }) {
  // Read ahead, so that "New task" opens with the usual agent already chosen.
  useRecentAgentTasks(project.id);
  const waiting = countNeeds(useAttention().data);
  const newTask = () => openDialog(<NewTaskDialog project={project} />);
  const panelOpen = usePanelOpen();
  useHotkeys({ c: newTask, a: !panelOpen && (() => askTheLead(project.id)) });
  usePanelRequests(project.id);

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
            {project.demo && <DemoGuide project={project.id} />}
            <TeamSummary project={project.id} />
          </>
        }
      >
        <WhileAway project={project.id} />
        <CardActionsContext value={CARD_ACTIONS}>
          <Board project={project.id} whenEmpty={<EmptyBoard project={project} onNewTask={newTask} />} />
        </CardActionsContext>
      </WithSidePanel>
    </>
  );
}
