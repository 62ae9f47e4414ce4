import { useMembers, useUnfinishedTasks } from "../../api/queries";
import type { ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { PanelRow, PanelSection } from "../../kit/SidePanel";
import { openDialog } from "../../state/dialogs";
import { href } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { useAgentTitle } from "../../widgets/agents/titles";
import { MemberDialog } from "./MemberDialog";
import { occupation } from "./occupation";
import styles from "./TeamSummary.module.css";

export function TeamSummary({ project }: { project: ProjectId }) {
  const members = useMembers(project).data;
  const tasks = useUnfinishedTasks(members?.length ? project : undefined);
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
        <PanelRow key={member.name} status={occupation(member, tasks)}>
          <Avatar name={member.name} />
          <a href={href.desk(project, member.name)}>
            <b>{member.name}</b> <Dim>{titleOf(member.agent)}</Dim>
          </a>
        </PanelRow>
      ))}
    </PanelSection>
  );
}
