import { PERMISSIONS } from "../agents/permissions";
import { useAgentTitle } from "../agents/titles";
import { useGoals, useTasks } from "../api/queries";
import type { Finding, Task, TaskDetail } from "../api/types";
import { href } from "../app/route";
import { Attachments } from "../attachments/Attachments";
import { AuditSection } from "../audit/AuditSection";
import { Avatar } from "../components/Avatar";
import { Button } from "../components/Button";
import { Copyable } from "../components/Copyable";
import { DetailList } from "../components/DetailList";
import { Dim } from "../components/Dim";
import { openDialog } from "../components/dialogs";
import { Markdown } from "../components/Markdown";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { capitalised, displayName } from "../components/wording";
import { EditTaskDialog } from "../editing/EditTaskDialog";
import { ChecksSection } from "../jobs/ChecksSection";
import { RunSection } from "../jobs/RunSection";
import { PullRequestLink } from "../merging/MergeProgress";
import { contextUse, costAndTurns } from "../usage/amounts";
import { WorkflowSection } from "../workflows/WorkflowSection";
import { Reviewers } from "./Reviewers";
import { doerOf, isOpen, stateOf } from "./standing";

export function TaskPanel({ task, findings }: { task: TaskDetail; findings: Finding[] }) {
  const result = task.comments.findLast((comment) => comment.kind === "result");
  const edit = isOpen(task) && (
    <Button variant="quiet" size="small" onClick={() => openDialog(<EditTaskDialog task={task} />)}>
      Edit
    </Button>
  );
  return (
    <>
      <PanelSection title="Task" action={edit}>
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
      {task.revision !== null && <ChecksSection task={task} />}
      <WorkflowSection task={task} />
      <AuditSection task={task} findings={findings} />
      <RunSection task={task} />
      <Reviewers task={task} />
      <Details task={task} />
    </>
  );
}

function Blockers({ task }: { task: Task }) {
  const tasks = useTasks(task.project).data;
  return (
    <PanelSection title="Waits for">
      {task.blockedBy.map((id) => {
        const blocker = tasks?.find((other) => other.id === id);
        return (
          <PanelRow key={id} standing={blocker && stateOf(blocker).title.toLowerCase()}>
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
    Goal: goal && <span title={goal.text}>{goal.text}</span>,
    Labels: task.labels.length > 0 && task.labels.join(", "),
    Owner: task.owner,
    Agent: task.agent && titleOf(task.agent),
    Model: task.model,
    Effort: task.effort,
    Access: doerOf(task) && PERMISSIONS[task.permissions],
    Plan:
      task.plan && { asked: "Comes before any edit", proposed: "Proposed", approved: "Approved" }[task.plan],
    Spent: task.usage.turns > 0 && capitalised(costAndTurns(task.usage)),
    Context: task.usage.turns > 0 && (task.usage.context ? contextUse(task.usage.context) : "Unknown"),
    Target: <code>{task.target}</code>,
    Branch: task.branch && isOpen(task) && <Copyable text={task.branch} what="the branch" />,
    Worktree: task.worktree && <Copyable text={task.worktree} what="the path" />,
    Through: task.mergedCommit && task.pullRequest && <PullRequestLink url={task.pullRequest.url} />,
    Commit: task.mergedCommit && <Copyable text={task.mergedCommit} what="the commit" />,
  };
  return (
    <PanelSection title="Details">
      <DetailList details={details} />
    </PanelSection>
  );
}
