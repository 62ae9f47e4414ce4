import { useMutation } from "@tanstack/react-query";
import { AddAgentDialog } from "../agents/AddAgentDialog";
import { AgentList } from "../agents/AgentList";
import { PERMISSIONS } from "../agents/permissions";
import { UNCONFINED, useWhyNoSandbox } from "../agents/sandbox";
import { useAgentTitle } from "../agents/titles";
import { api } from "../api/client";
import { useMembers, useTasks, useUsage } from "../api/queries";
import type { Member, Project, ProjectId } from "../api/types";
import { href, navigate } from "../app/route";
import { Avatar } from "../components/Avatar";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Caution } from "../components/Caution";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { Roster, RosterEntry } from "../components/Roster";
import { Unavailable } from "../components/States";
import { SubmitButtons } from "../components/SubmitButtons";
import { showNotice, showProblem } from "../components/toast";
import { capitalised, taskNumbers } from "../components/wording";
import { ProjectBar } from "../projects/ProjectBar";
import { isOpen } from "../task/standing";
import { contextUse, costAndTurns } from "../usage/amounts";
import { UsageTable } from "../usage/UsageTable";
import { DeskAlerts, DeskButton } from "./DeskAlerts";
import { MemberDialog } from "./MemberDialog";
import { occupation } from "./occupation";
import { Prompts } from "./Prompts";
import styles from "./TeamPage.module.css";
import { Templates } from "./Templates";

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
          <Templates project={project.id} />
          <UsageTable project={project.id} />
          <Prompts project={project.id} />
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
  const { name, agent, model, effort, role, rubric, instructions, permissions, maxTasks, reviews } = member;
  const spent = useUsage(project).data?.members.find((row) => row.member === name);
  const titleOf = useAgentTitle();
  const tasks = useTasks(project).data ?? [];
  const addBack = () =>
    api
      .addMember(project, {
        ...{ name, agent, role, permissions, maxTasks, reviews },
        model: model ?? undefined,
        effort: effort ?? undefined,
        rubric: rubric ?? undefined,
        instructions: instructions ?? undefined,
      })
      .catch(showProblem);
  const removing = useMutation({
    mutationFn: () => api.removeMember(project, name),
    onSuccess: () => showNotice(`Removed ${name}`, { label: "Add back", run: addBack }),
  });
  // Adding it back would not give it its tasks again, so that much is asked first.
  const owned = tasks.filter((task) => isOpen(task) && task.owner === name).map(({ id }) => id);
  const remove = () =>
    owned.length > 0
      ? openDialog(<RemoveDialog name={name} owned={owned} remove={removing.mutate} />)
      : removing.mutate();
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
      <Dim>{[titleOf(agent), model, effort].filter(Boolean).join(" · ")}</Dim>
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
