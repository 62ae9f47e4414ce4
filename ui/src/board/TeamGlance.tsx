import { useAgentTitle } from "../agents/titles";
import { useMembers } from "../api/queries";
import type { ProjectId, Task } from "../api/types";
import { href } from "../app/route";
import { Avatar } from "../components/Avatar";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { openDialog } from "../components/dialogs";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { MemberDialog } from "../team/MemberDialog";
import { occupation } from "../team/occupation";
import styles from "./NeedsYou.module.css";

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
      {members?.length === 0 && (
        <Dim>
          No members yet.{" "}
          <a className={styles.link} href={href.team(project)}>
            Pick a team
          </a>
          , and give its lead a goal.
        </Dim>
      )}
      {members?.map((member) => (
        <PanelRow key={member.name} standing={occupation(member, tasks)}>
          <Avatar name={member.name} />
          <a href={href.desk(project, member.name)}>
            <b>{member.name}</b> <Dim>{titleOf(member.agent)}</Dim>
          </a>
        </PanelRow>
      ))}
    </PanelSection>
  );
}
