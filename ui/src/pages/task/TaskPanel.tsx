import { useGoals, useTasks } from "../../api/queries";
import type { AuditFinding, Task, TaskDetail } from "../../api/types";
import { AuditSection } from "../../features/checks/AuditSection";
import { ChecksSection } from "../../features/checks/ChecksSection";
import { EvidenceSection } from "../../features/checks/EvidenceSection";
import { PreviewSection } from "../../features/checks/PreviewSection";
import { EditTaskDialog } from "../../features/editing/EditTaskDialog";
import { RequestSection } from "../../features/forge/RequestSection";
import { ConflictRows } from "../../features/merging/ConflictRows";
import { openMerge } from "../../features/merging/StackMergeDialog";
import { StackSection } from "../../features/stack/StackSection";
import { WorkflowSection } from "../../features/workflows/WorkflowSection";
import { Button } from "../../kit/Button";
import { Copyable } from "../../kit/Copyable";
import { DetailList } from "../../kit/DetailList";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { OutsideLink } from "../../kit/OutsideLink";
import { PanelRow, PanelSection } from "../../kit/SidePanel";
import { capitalised } from "../../lib/format";
import { openDialog } from "../../state/dialogs";
import { href } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { PERMISSIONS } from "../../widgets/agents/permissions";
import { useAgentTitle } from "../../widgets/agents/titles";
import { Attachments } from "../../widgets/attachments/Attachments";
import { PullRequestLink } from "../../widgets/merge";
import { displayName } from "../../widgets/names";
import { isHiddenAttempt } from "../../widgets/task/attempts";
import { canMergeStack, mergeableMembers } from "../../widgets/task/stack";
import { assigneeNameOf, isOpen, stateOf } from "../../widgets/task/status";
import { contextUse, costAndTurns } from "../../widgets/usage";
import { Reviewers } from "./Reviewers";

export function TaskPanel({ task, findings }: { task: TaskDetail; findings: AuditFinding[] }) {
  const result = task.comments.findLast((comment) => comment.kind === "result");
  const edit = isOpen(task) && !isHiddenAttempt(task) && (
    <Button variant="quiet" size="small" onClick={() => openDialog(<EditTaskDialog task={task} />)}>
      Edit
    </Button>
  );
  const mergeStack = canMergeStack(task) && !task.merging && (
    <Button variant="quiet" size="small" onClick={() => openMerge(task)}>
      Merge up to #{mergeableMembers(task).at(-1)?.id}…
    </Button>
  );
  return (
    <>
      <RequestSection task={task} />
      <StackSection task={task} action={mergeStack} />
      <PanelSection title="Task" action={edit}>
        {task.issue && (
          <p>
            From <OutsideLink href={task.issue.url}>issue {task.issue.number}</OutsideLink>
          </p>
        )}
        {task.description ? <Markdown text={task.description} /> : <Dim>No description.</Dim>}
        <Attachments task={task} comment={null} />
      </PanelSection>
      {task.blockedBy.length > 0 && <Blockers task={task} />}
      {result && (
        <PanelSection title="Owner's result">
          <PanelRow>
            <Avatar name={result.author} />
            <b>{displayName(result.author)}</b>
            {result.revision && <Dim>revision {result.revision}</Dim>}
          </PanelRow>
          <Markdown text={result.text} />
        </PanelSection>
      )}
      {task.revision !== null && (
        <ChecksSection task={task}>
          <ConflictRows task={task} />
        </ChecksSection>
      )}
      <EvidenceSection task={task} />
      <WorkflowSection task={task} />
      <AuditSection task={task} findings={findings} />
      <PreviewSection task={task} />
      <Reviewers task={task} />
      <Details task={task} />
    </>
  );
}

function Blockers({ task }: { task: Task }) {
  const tasks = useTasks(task.project, { id: task.blockedBy }).data;
  return (
    <PanelSection title="Waits for">
      {task.blockedBy.map((id) => {
        const blocker = tasks?.find((other) => other.id === id);
        return (
          <PanelRow key={id} status={blocker && stateOf(blocker).title.toLowerCase()}>
            <a href={href.task({ project: task.project, id })}>
              <b>#{id}</b> {blocker?.title}
            </a>
          </PanelRow>
        );
      })}
    </PanelSection>
  );
}

function Details({ task }: { task: Task }) {
  const titleOf = useAgentTitle();
  const goal = useGoals(task.project).data?.find(({ id }) => id === task.goal);
  const details = {
    Goal: goal && (
      <a href={href.goal(goal)} title={goal.text}>
        {goal.text}
      </a>
    ),
    Labels: task.labels.length > 0 && task.labels.join(", "),
    Owner: task.owner,
    Agent: task.agent && titleOf(task.agent),
    Model: task.model,
    Effort: task.effort,
    "Runs on": task.runner,
    Access: assigneeNameOf(task) && PERMISSIONS[task.permissions],
    Plan:
      task.plan && { asked: "Comes before any edit", proposed: "Proposed", approved: "Approved" }[task.plan],
    Spent: task.usage.turns > 0 && capitalised(costAndTurns(task.usage)),
    Context: task.usage.turns > 0 && (task.usage.context ? contextUse(task.usage.context) : "Unknown"),
    Target: <code>{task.target}</code>,
    Branch: task.branch && isOpen(task) && <Copyable text={task.branch} what="the branch" />,
    Worktree: task.worktree && <Copyable text={task.worktree} what="the path" />,
    Through: task.mergedCommit && task.request && task.request.standing?.state !== "closed" && (
      <PullRequestLink url={task.request.url} />
    ),
    Commit: task.mergedCommit && <Copyable text={task.mergedCommit} what="the commit" />,
  };
  return (
    <PanelSection title="Details">
      <DetailList details={details} />
    </PanelSection>
  );
}
