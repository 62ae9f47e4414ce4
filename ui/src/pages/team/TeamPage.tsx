import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useMembers, useUnfinishedTasks, useUsage } from "../../api/queries";
import type { Member, Project, ProjectId } from "../../api/types";
import { AddAgentDialog } from "../../features/agents/AddAgentDialog";
import { AgentList } from "../../features/agents/AgentList";
import { RegistryButton } from "../../features/agents/RegistryDialog";
import { DeskAlerts, DeskButton } from "../../features/team/DeskAlerts";
import { MemberDialog } from "../../features/team/MemberDialog";
import { occupation } from "../../features/team/occupation";
import { Templates } from "../../features/team/Templates";
import { UsageTable } from "../../features/usage/UsageTable";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Roster, RosterEntry } from "../../kit/Roster";
import { Unavailable } from "../../kit/States";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { capitalised } from "../../lib/format";
import { showNotice, showProblem } from "../../lib/toast";
import { closeDialog, openDialog } from "../../state/dialogs";
import { href, navigate } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { NoSandboxNote } from "../../widgets/agents/NoSandbox";
import { PERMISSIONS } from "../../widgets/agents/permissions";
import { useAgentTitle } from "../../widgets/agents/titles";
import { taskNumbers } from "../../widgets/names";
import { isInAColumn } from "../../widgets/task/status";
import { contextUse, costAndTurns } from "../../widgets/usage";
import { ProjectBar } from "../bar/ProjectBar";
import { Prompts } from "./Prompts";
import styles from "./TeamPage.module.css";

export function TeamPage({ project }: { project: Project }) {
  return (
    <>
      <ProjectBar project={project} page="team">
        <Button variant="primary" onClick={() => openDialog(<MemberDialog project={project.id} />)}>
          Add member
        </Button>
      </ProjectBar>
      <main className={styles.page}>
        <div className={styles.lists}>
          <NoSandboxNote project={project.id} subject="Agents" />
          <Members project={project.id} />
          <Templates project={project.id} />
          <UsageTable project={project.id} />
          <Prompts project={project.id} />
          <AgentList
            title="Agents, for all projects"
            canManage
            action={
              <>
                <RegistryButton />
                <Button size="small" onClick={() => openDialog(<AddAgentDialog />)}>
                  Add agent
                </Button>
              </>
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
  const { name, agent, model, effort, role, rubric, instructions, permissions, maxTasks, reviews } = member;
  const spent = useUsage(project).data?.members.find((row) => row.member === name);
  const titleOf = useAgentTitle();
  const tasks = useUnfinishedTasks(project);
  const addBack = () =>
    api
      .addMember(project, {
        name,
        agent,
        role,
        permissions,
        maxTasks,
        reviews,
        model: model ?? undefined,
        effort: effort ?? undefined,
        runner: member.runner ?? undefined,
        rubric: rubric ?? undefined,
        instructions: instructions ?? undefined,
      })
      .catch(showProblem);
  const removing = useMutation({
    mutationFn: () => api.removeMember(project, name),
    onSuccess: () => showNotice(`Removed ${name}`, { label: "Add back", run: addBack }),
  });
  // "Add back" would not return the member's tasks, so removing a member who owns some needs confirming.
  async function confirmAndRemove() {
    const all = await api.outline(project, {});
    const owned = all
      .filter((task) => isInAColumn(task) && task.owner === name)
      .map(({ id }) => id)
      .sort((a, b) => a - b);
    if (owned.length > 0) openDialog(<RemoveDialog name={name} owned={owned} remove={removing.mutate} />);
    else removing.mutate();
  }
  const remove = () => void confirmAndRemove().catch(showProblem);
  return (
    <RosterEntry
      details={
        <>
          <Dim>
            {PERMISSIONS[permissions]}
            {maxTasks > 1 && ` · ${maxTasks} tasks at once`}
            {reviews && " · one of the board's reviewers"}
            {spent && ` · last 30 days: ${costAndTurns(spent)}`}
            {spent?.context && ` · context ${contextUse(spent.context)}`}
          </Dim>
          {instructions && <Dim>Instructions: {instructions}</Dim>}
          {rubric && <Dim>Rubric: {rubric}</Dim>}
          <DeskAlerts project={project} member={member} />
        </>
      }
      end={
        <>
          <Dim>{occupation(member, tasks)}</Dim>
          <DeskButton project={project} member={member} />
          <Button variant="quiet" size="small" onClick={() => navigate(href.desk(project, name))}>
            Log
          </Button>
          <Button
            variant="quiet"
            size="small"
            onClick={() => openDialog(<MemberDialog project={project} member={member} />)}
          >
            Edit
          </Button>
          <Button variant="quiet" size="small" busy={removing.isPending} onClick={remove}>
            Remove
          </Button>
        </>
      }
    >
      <Avatar name={name} />
      <b>{name}</b>
      <Badge>{capitalised(role)}</Badge>
      <Dim>
        {[titleOf(agent), model, effort, member.runner && `on ${member.runner}`].filter(Boolean).join(" · ")}
      </Dim>
    </RosterEntry>
  );
}

function RemoveDialog({ name, owned, remove }: { name: string; owned: number[]; remove: () => void }) {
  return (
    <Dialog
      title={`Remove ${name}?`}
      onClose={closeDialog}
      onSubmit={() => {
        remove();
        closeDialog();
      }}
      footer={<SubmitButtons>Remove</SubmitButtons>}
    >
      <p>It owns {taskNumbers(owned)}. That work stops, keeps its files, and waits for another owner.</p>
    </Dialog>
  );
}
