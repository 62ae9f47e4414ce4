//! Tasks, and what can be asked of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use muster_domain::lifecycle::{Action, Column, ReviewState, Status};
use muster_domain::review::Counts;
use muster_domain::{GoalId, ObjectId, ProjectId, RevisionNumber, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Attachment, AuditCounts, Checks, Comment, Conflict, MergeOptions, Merging, Permissions, PlanState,
    Problem, PullRequest, ReviewerRun, Run, RunGlance, Setup, SlashCommand, Timestamp, Usage,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub id: TaskNumber,
    pub uuid: String,
    pub project: ProjectId,
    pub title: String,
    pub description: String,
    pub labels: Vec<String>,
    /// Lists are in this order, in which tasks that start themselves also do.
    pub position: f64,
    pub status: Status,
    pub review_state: ReviewState,
    pub column: Column,
    /// A member. A task can also have an agent with no member, or neither.
    pub owner: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Permissions,
    pub plan: Option<PlanState>,
    pub usage: Usage,
    /// Members, or `user` for the person.
    pub reviewers: Vec<String>,
    /// Their requests for permission are in `run` too.
    pub reviewer_runs: Vec<ReviewerRun>,
    /// How often in a row agents have requested changes.
    pub review_rounds: u32,
    pub approved_by: Vec<String>,
    /// Why the agents' approvals are not enough.
    pub waits_for_person: Option<String>,
    pub blocked_by: Vec<TaskNumber>,
    /// Those of `blockedBy` that are still open.
    pub waiting_for: Vec<TaskNumber>,
    pub goal: Option<GoalId>,
    /// It starts once its blockers have ended and its owner is free.
    pub starts_itself: bool,
    /// Who its agent has asked to clear something up: the lead, or `user`.
    pub needs_clarification: Option<String>,
    pub target: String,
    pub branch: Option<String>,
    pub worktree: Option<PathBuf>,
    pub revision: Option<RevisionNumber>,
    pub merged_commit: Option<ObjectId>,
    /// Ended without a merge.
    pub closed: bool,
    pub counts: Counts,
    /// How many hunks the last request for changes took out.
    pub sent_back: u32,
    pub run: Run,
    /// `null` if the project has no setup command.
    pub setup: Option<Setup>,
    /// By the names in `[worktree] ports`.
    pub ports: BTreeMap<String, u16>,
    /// `null` until they are first asked for, or if the project has none.
    pub checks: Option<Checks>,
    pub audit: AuditCounts,
    /// Its latest run.
    pub workflow: Option<RunGlance>,
    /// Whether the target has commits that the task's base lacks.
    pub behind: bool,
    pub conflicts: Vec<Conflict>,
    pub merging: Option<Merging>,
    pub pull_request: Option<PullRequest>,
    /// The commits that it has put on its target, oldest first.
    pub landed: Vec<ObjectId>,
    /// Why the last merge was refused, until the task next changes state.
    pub merge_problem: Option<Problem>,
    pub attention: Option<Attention>,
    /// The transitions that the caller may make now.
    pub actions: Vec<Action>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TaskDetail {
    #[serde(flatten)]
    pub task: Task,
    /// Oldest first, replies included.
    pub comments: Vec<Comment>,
    pub related: Vec<TaskNumber>,
    pub attachments: Vec<Attachment>,
    /// As its agent last listed them.
    pub commands: Vec<SlashCommand>,
    /// What the caller's next undo, and next redo, would act on: "accepting 2 hunks".
    pub undo: Option<String>,
    pub redo: Option<String>,
}

/// Why a task needs the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Attention {
    Permission,
    /// The agent failed, was interrupted, has gone silent, or ended its turn without completing the task.
    Agent,
    Plan,
    /// A run asks something, or has fallen short on a task that is not completed.
    Workflow,
    Review,
    Merge,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewTask {
    pub title: String,
    pub description: Option<String>,
    pub owner: Option<String>,
    #[serde(flatten)]
    pub worker: WorkerChoice,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub blocked_by: Vec<TaskNumber>,
    pub target: Option<String>,
    /// A branch or commit to review. The task begins completed.
    pub from: Option<String>,
    /// Starts it as soon as its blockers have ended and its owner is free.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub start: bool,
    pub labels: Option<Vec<String>>,
    /// Asking again with the same key returns the task that was made the first time.
    pub key: Option<String>,
}

/// A new task that comes of a merged one, with that one's target, owner and agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewSuccessor {
    /// It begins completed, with a diff that takes the merge back.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub revert: bool,
    pub title: Option<String>,
    pub description: Option<String>,
}

/// Absent fields stay as they are. An empty `owner` clears it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TaskEdit {
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    #[serde(flatten)]
    pub worker: WorkerChoice,
    pub blocked_by: Option<Vec<TaskNumber>>,
    pub labels: Option<Vec<String>>,
    pub target: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TaskCommand {
    Start(Start),
    /// Puts it just ahead of another task, or last.
    Move {
        #[ts(optional)]
        before: Option<TaskNumber>,
    },
    Stop,
    /// A message to the agent. It reopens a completed task, and waits its turn if the agent is busy.
    FollowUp {
        text: String,
        /// Ends the turn that is under way, so that the agent reads it now.
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        interrupt: bool,
        /// The ids of attachments to show with it.
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        attachments: Vec<u32>,
    },
    HandOver(HandOver),
    ApprovePlan,
    AnswerPermission {
        id: u32,
        allow: bool,
        /// Remembers that it is allowed.
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        always: bool,
    },
    Complete,
    Reopen,
    RequestReview {
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        reviewers: Vec<String>,
    },
    RequestChanges(Verdict),
    Approve(Verdict),
    /// Answers once the task has left the merge queue.
    Merge(MergeOptions),
    CancelMerge,
    /// Moves the work onto the target's tip. Conflicts are left in the worktree for the owner.
    Update,
    /// Asks `gh` what has become of the task's pull request.
    RefreshPullRequest,
    /// Queues the project's checks, even if these files have passed them.
    RunChecks,
    StopChecks,
    /// Queues the setup command again.
    RunSetup,
    /// Starts a command of `[run]` in the worktree.
    StartRun {
        name: String,
    },
    StopJob {
        job: u32,
    },
    Close {
        /// Goes on although a submodule holds work that no revision captures.
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        force: bool,
    },
    Delete {
        /// The same, and confirms deleting a task that blocks others.
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        force: bool,
    },
    Restore,
    Undo,
    Redo,
    /// Makes the worktree what it was in that revision. It can be undone.
    RestoreRevision {
        revision: RevisionNumber,
    },
    /// Lets a withheld file into the diff.
    Include {
        path: String,
    },
    /// Opens the worktree, or a file in it, on the engine's machine.
    Open(Open),
}

/// With neither `manual` nor `agent`, the task's own agent or its owner's is started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Start {
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub manual: bool,
    #[serde(flatten)]
    pub worker: WorkerChoice,
}

/// A task's own settings, which override its owner's. Absent ones stay as they are, and empty text clears one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct WorkerChoice {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Option<Permissions>,
    /// The person approves the agent's plan before it may edit.
    pub plan_first: Option<bool>,
}

/// Stops the task's agent, and sets another to work on the same files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct HandOver {
    /// A member; or name an `agent`.
    pub owner: Option<String>,
    #[serde(flatten)]
    pub worker: WorkerChoice,
    /// For the newcomer.
    pub message: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Verdict {
    pub message: Option<String>,
    /// The revision that its maker saw.
    pub revision: Option<RevisionNumber>,
    /// Approves although the worktree holds work in a submodule that no revision captures.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub force: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Open {
    /// A terminal, not the editor.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub terminal: bool,
    pub file: Option<String>,
    pub line: Option<u32>,
}
