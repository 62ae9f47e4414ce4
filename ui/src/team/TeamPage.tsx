import { useMutation } from "@tanstack/react-query";
import { AddAgentDialog } from "../agents/AddAgentDialog";
import { AgentList } from "../agents/AgentList";
import { PERMISSIONS } from "../agents/permissions";
import { UNCONFINED, useWhyNoSandbox } from "../agents/sandbox";
import { useAgentTitle } from "../agents/titles";
import { api } from "../api/client";
import { useMembers, useTasks, useUsage } from "../api/queries";
import type { Member, Project, ProjectId } from "../api/types";
import { Avatar } from "../components/Avatar";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Caution } from "../components/Caution";
import { Dim } from "../components/Dim";
import { openDialog } from "../components/dialogs";
import { Roster, RosterEntry } from "../components/Roster";
import { Unavailable } from "../components/States";
import { showNotice, showProblem } from "../components/toast";
import { capitalised } from "../components/wording";
import { ProjectBar } from "../projects/ProjectBar";
import { contextUse, costAndTurns } from "../usage/amounts";
import { UsageTable } from "../usage/UsageTable";
import { MemberDialog } from "./MemberDialog";
import { occupation } from "./occupation";
import styles from "./TeamPage.module.css";

export function TeamPage({ project }: { project: Project }) {
  const whyNoSandbox = useWhyNoSandbox(project.id);
  return (
    <>
      <ProjectBar project={project} page="team">
        <Button variant="primary" onClick={() => openDialog(<MemberDialog project={project.id} />)}>
          Add member
        </Button>
      </ProjectBar>
      <main className={styles.page}>
        <div className={styles.lists}>
          {whyNoSandbox && (
            <Caution>
              <b>No sandbox:</b> {whyNoSandbox}. Agents {UNCONFINED}.
            </Caution>
          )}
          <Members project={project.id} />
          <UsageTable project={project.id} />
          <AgentList
            title="Agents, for all projects"
            action={
              <Button size="small" onClick={() => openDialog(<AddAgentDialog />)}>
                Add agent
              </Button>
            }
          />
        </div>
      </main>
    </>
  );
}

function Members({ project }: { project: ProjectId }) {
  const members = useMembers(project);
  if (!members.data) return <Unavailable query={members} />;
  return (
    <Roster title="Members">
      {members.data.map((member) => (
        <MemberEntry key={member.name} project={project} member={member} />
      ))}
      {members.data.length === 0 && (
        <RosterEntry>
          <Dim>
            No members yet. A member is an agent and a model under a name, so that it can own tasks. A task
            can also name an agent directly.
          </Dim>
        </RosterEntry>
      )}
    </Roster>
  );
}

function MemberEntry({ project, member }: { project: ProjectId; member: Member }) {
  const { name, agent, model, effort, role, rubric, permissions } = member;
  const spent = useUsage(project).data?.members.find((row) => row.member === name);
  const titleOf = useAgentTitle();
  const tasks = useTasks(project).data ?? [];
  const addBack = () =>
    api
      .addMember(project, {
        ...member,
        model: model ?? undefined,
        effort: effort ?? undefined,
        rubric: rubric ?? undefined,
        instructions: member.instructions ?? undefined,
      })
      .catch(showProblem);
  const removing = useMutation({
    mutationFn: () => api.removeMember(project, name),
    onSuccess: () => showNotice(`Removed ${name}`, { label: "Add back", run: addBack }),
  });
  return (
    <RosterEntry
      details={
        <>
          <Dim>
            {PERMISSIONS[permissions]}
            {spent && ` · last 30 days: ${costAndTurns(spent)}`}
            {spent?.context && ` · context ${contextUse(spent.context)}`}
          </Dim>
          {rubric && <Dim>{rubric}</Dim>}
        </>
      }
      end={
        <>
          <Dim>{occupation(name, tasks)}</Dim>
          <Button
            variant="quiet"
            size="small"
            onClick={() => openDialog(<MemberDialog project={project} member={member} />)}
          >
            Edit
          </Button>
          <Button variant="quiet" size="small" busy={removing.isPending} onClick={() => removing.mutate()}>
            Remove
          </Button>
        </>
      }
    >
      <Avatar name={name} />
      <b>{name}</b>
      <Badge>{capitalised(role)}</Badge>
      <Dim>{[titleOf(agent), model, effort].filter(Boolean).join(" · ")}</Dim>
    </RosterEntry>
  );
}
