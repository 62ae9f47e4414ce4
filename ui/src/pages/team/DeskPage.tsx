import { api } from "../../api/client";
import { keys } from "../../api/keys";
import { useMembers, useUnfinishedTasks } from "../../api/queries";
import type { Member, Project, ProjectId } from "../../api/types";
import logStyles from "../../features/log/AgentLog.module.css";
import { LogFeed } from "../../features/log/LogFeed";
import { useLog } from "../../features/log/useLog";
import { DeskAlerts, DeskButton } from "../../features/team/DeskAlerts";
import { MemberDialog } from "../../features/team/MemberDialog";
import { MessageBox } from "../../features/team/messages/MessageBox";
import { occupation } from "../../features/team/occupation";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Empty, Unavailable } from "../../kit/States";
import { openDialog } from "../../state/dialogs";
import { href, navigate } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { useAgentTitle } from "../../widgets/agents/titles";
import { Activity } from "../../widgets/task/Activity";
import { isBusy } from "../../widgets/task/status";
import { ProjectBar } from "../bar/ProjectBar";

/** What a member has done outside any task: reading its messages and, for the lead, planning. */
export function DeskPage({ project, name }: { project: Project; name: string }) {
  const members = useMembers(project.id);
  const member = members.data?.find((other) => other.name === name);
  return (
    <>
      <ProjectBar project={project} page="team">
        {member && (
          <Button onClick={() => openDialog(<MemberDialog project={project.id} member={member} />)}>
            Edit {name}
          </Button>
        )}
      </ProjectBar>
      {member ? (
        <Desk project={project.id} member={member} />
      ) : members.data ? (
        <Empty
          title={`${name} is not in this team`}
          action={<Button onClick={() => navigate(href.team(project.id))}>Go to the team</Button>}
        />
      ) : (
        <Unavailable query={members} />
      )}
    </>
  );
}

function Desk({ project, member }: { project: ProjectId; member: Member }) {
  const { name, role, agent, run } = member;
  const reading = useLog([...keys.deskLogs(project), name], (query) => api.deskLog(project, name, query));
  const tasks = useUnfinishedTasks(project);
  const titleOf = useAgentTitle();
  const footer = (
    <>
      <DeskAlerts project={project} member={member} />
      <MessageBox project={project} address={{ to: name }} label={`Message ${name}`} submitLabel="Send">
        <div className={logStyles.activity}>{isBusy(member) && <Activity run={run} />}</div>
        <DeskButton project={project} member={member} />
      </MessageBox>
    </>
  );
  return (
    <main className={logStyles.titled}>
      <header>
        <Avatar name={name} />
        <h1>{name}'s desk</h1>
        <Dim>{[role, titleOf(agent), occupation(member, tasks)].join(" · ")}</Dim>
      </header>
      <LogFeed label="Desk log" reading={reading} busy={isBusy(member)} footer={footer}>
        {reading.log.data?.size === 0 && !isBusy(member) && (
          <Dim>Nothing yet. Here {name} reads the messages that are about no task of its own.</Dim>
        )}
      </LogFeed>
    </main>
  );
}
