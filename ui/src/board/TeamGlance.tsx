import { useAgentTitle } from "../agents/titles";
import { useMembers } from "../api/queries";
import type { ProjectId, Task } from "../api/types";
import { Avatar } from "../components/Avatar";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { openDialog } from "../components/dialogs";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { MemberDialog } from "../team/MemberDialog";
import { occupation } from "../team/occupation";

export function TeamGlance({ project, tasks }: { project: ProjectId; tasks: Task[] }) {
  const members = useMembers(project).data;
  const titleOf = useAgentTitle();
  return (
    <PanelSection
      title="Team"
      action={
        <Button variant="quiet" size="small" onClick={() => openDialog(<MemberDialog project={project} />)}>
          Add
        </Button>
      }
    >
      {members?.length === 0 && <Dim>No members. A task can name an agent directly.</Dim>}
      {members?.map(({ name, agent }) => (
        <PanelRow key={name} standing={occupation(name, tasks)}>
          <Avatar name={name} />
          <span>
            <b>{name}</b> <Dim>{titleOf(agent)}</Dim>
          </span>
        </PanelRow>
      ))}
    </PanelSection>
  );
}
