//! Tasks, and what can be asked of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use muster_domain::conflict::Resolution;
use muster_domain::diff_size::TooLarge;
use muster_domain::lifecycle::{Action, Column, ReviewState, Status};
use muster_domain::review::Counts;
pub use muster_domain::task::{Activity, Attention, Remedy};
use muster_domain::{CommentId, GoalId, HunkId, ObjectId, ProjectId, RevisionNumber, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Above, Attachment, AuditCounts, Checks, Comment, Conflict, MergeOptions, Merging, Permissions,
    PermissionsChoice, PlanState, Problem, PullRequest, Raised, ReviewerView, RunGlance, Setup, SlashCommand,
    StartedBehind, TargetFailure, Timestamp, TurnView, Usage,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub id: TaskNumber,
    pub uuid: String,
    pub project: ProjectId,
    pub title: String,
    pub description: String,
    pub labels: Vec<String>,
    /// The sort key for lists. Tasks that start automatically also start in this order.
    pub position: f64,
    pub status: Status,
    pub review_state: ReviewState,
    pub column: Column,
    /// A member. A task can also have an agent with no member, or neither.
    pub owner: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Where its agent and its commands run. Absent for this machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    /// Why its runner has not begun yet, such as a full quota.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner_wait: Option<String>,
    /// The permissions in effect: the task's own, else its owner's, else the default.
    pub permissions: Permissions,
    pub own_permissions: Option<Permissions>,
    pub plan: Option<PlanState>,
    /// A card's covers all of its attempts.
    pub usage: Usage,
    /// The limits that the person has raised for this task.
    pub raised_budget: Raised,
    /// Members, or `user` for the person.
    pub reviewers: Vec<String>,
    /// Their requests for permission are in `run` too.
    pub reviewer_runs: Vec<ReviewerView>,
    /// How often in a row agents have requested changes.
    pub review_rounds: u32,
    pub approved_by: Vec<String>,
    /// Why the agents' approvals are not enough.
    pub waits_for_person: Option<String>,
    pub blocked_by: Vec<TaskNumber>,
    /// The open tasks that keep it from starting.
    pub waiting_for: Vec<TaskNumber>,
    /// Why it can't be built on them yet. Absent if it simply waits for them to end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_because: Option<String>,
    /// The open task that it is built on. `stack` names them all if there are several.
    pub on: Option<TaskNumber>,
    /// Absent unless it is built on an open task, or one is built on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack: Option<crate::Stack>,
    /// Absent unless it was started with several attempts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<crate::Attempts>,
    pub goal: Option<GoalId>,
    /// It starts once its blockers have ended and its owner is free.
    pub starts_itself: bool,
    /// Who has an open question about it to answer: a member, or `user`.
    pub needs_clarification: Option<String>,
    pub target: String,
    pub branch: Option<String>,
    pub worktree: Option<PathBuf>,
    /// What its last restore could not bring back, because the trash no longer had it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Absent unless its files are past a limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub too_large: Option<TooLarge>,
    pub revision: Option<RevisionNumber>,
    pub merged_commit: Option<ObjectId>,
    /// Ended without a merge.
    pub closed: bool,
    pub counts: Counts,
    /// How many of its changed lines no group folds. Absent until it is handed in, and if nothing is folded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines_to_read: Option<u32>,
    /// How many hunks the last request for changes took out.
    pub sent_back: u32,
    pub run: TurnView,
    /// `null` if the project has no setup command.
    pub setup: Option<Setup>,
    /// By the names in `[worktree] ports`.
    pub ports: BTreeMap<String, u16>,
    /// `null` until they are first asked for, or if the project has none.
    pub checks: Option<Checks>,
    /// The failed checks, of the task or of its refused merge, that fail on the target too.
    pub target_failures: Vec<TargetFailure>,
    pub audit: AuditCounts,
    /// Absent until evidence is first gathered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<crate::EvidenceGlance>,
    /// `null` unless it changes a dependency.
    pub dependencies: Option<muster_domain::packages::changes::DependencyGlance>,
    /// The task's latest workflow run.
    pub workflow: Option<RunGlance>,
    /// The required workflows that its approval waits for, once it is completed.
    pub owed_workflows: Vec<String>,
    /// How many serious findings the latest run of each workflow has left unfixed.
    pub workflow_risks: u32,
    /// Whether the target has commits that the task's base lacks.
    pub behind: bool,
    /// Set if it started behind, while it is in progress and until its work is moved onto a newer commit.
    pub started_behind: Option<StartedBehind>,
    pub conflicts: Vec<Conflict>,
    /// What an update has left to resolve. These paths are in `conflicts` too, as conflicts with the target.
    pub open_conflicts: Vec<crate::OpenConflict>,
    pub merging: Option<Merging>,
    pub pull_request: Option<PullRequest>,
    /// Absent unless it has a request on the forge, has had one, or reviews someone else's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<crate::ForgeRequest>,
    /// Absent unless it was imported from an issue.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue: Option<crate::IssueLink>,
    /// The commits that it has put on its target, oldest first.
    pub landed: Vec<ObjectId>,
    /// Why the last merge was refused, until the task next changes state.
    pub merge_problem: Option<Problem>,
    /// The options of that refused merge, so that a retry can use the same.
    pub refused_merge: Option<Merging>,
    /// What it is doing, or whom it waits for. `null` if there is nothing to say.
    pub activity: Option<Activity>,
    /// Why it is in "Needs you", if it is.
    pub attention: Option<Attention>,
    /// The step that moves it on, while it is in "Needs you".
    pub remedy: Option<Remedy>,
    /// The transitions that the caller may make now.
    pub actions: Vec<Action>,
    /// The other columns that the caller may move its card to.
    pub moves: Vec<Move>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// The action that takes a card to a column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    pub to: Column,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskDetail {
    #[serde(flatten)]
    pub task: Task,
    /// Oldest first, replies included.
    pub comments: Vec<Comment>,
    pub related: Vec<TaskNumber>,
    pub attachments: Vec<Attachment>,
    /// The slash commands that its agent last listed.
    pub commands: Vec<SlashCommand>,
    /// What the caller's next undo, and next redo, would act on: "accepting 2 hunks".
    pub undo: Option<String>,
    pub redo: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewTask {
    pub title: String,
    pub description: Option<String>,
    pub owner: Option<String>,
    #[serde(flatten)]
    pub worker: WorkerChoice,
    #[serde(default)]
    pub blocked_by: Vec<TaskNumber>,
    /// A task to build it on, once that is completed. It takes that task's target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<TaskNumber>,
    pub target: Option<String>,
    /// A branch or commit to review. The task begins completed.
    pub from: Option<String>,
    /// Starts it as soon as its blockers have ended and its owner is free.
    #[serde(default)]
    pub start: bool,
    pub labels: Option<Vec<String>>,
    /// Asking again with the same key returns the task that was made the first time.
    pub key: Option<String>,
}

/// A new task that follows a merged one, with that one's target, owner and agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewSuccessor {
    /// It begins completed, with a diff that reverts the merge.
    #[serde(default)]
    pub revert: bool,
    pub title: Option<String>,
    pub description: Option<String>,
}

/// Absent fields stay as they are. An empty `owner` clears it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskEdit {
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    #[serde(flatten)]
    pub worker: WorkerChoice,
    pub blocked_by: Option<Vec<TaskNumber>>,
    /// Builds it on this task instead. Its work is moved there.
    pub on: Option<TaskNumber>,
    /// Builds it on its target instead.
    #[serde(default)]
    pub unstack: bool,
    pub labels: Option<Vec<String>>,
    pub target: Option<String>,
    /// Fields as they were when the edit began. If one has changed since, the edit is refused with `edit_clash`.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub before: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TaskCommand {
    Start(Start),
    /// Has the task start as soon as its blockers have ended and its owner is free.
    StartWhenReady,
    /// Puts it just ahead of another task, or last.
    Move {
        before: Option<TaskNumber>,
    },
    Stop,
    /// A message to the agent. It reopens a completed task, and waits its turn if the agent is busy.
    FollowUp {
        text: String,
        /// Ends the turn that is under way, so that the agent reads it now.
        #[serde(default)]
        interrupt: bool,
        /// The ids of attachments to show with it.
        #[serde(default)]
        attachments: Vec<u32>,
    },
    HandOver(HandOver),
    ApprovePlan,
    AnswerPermission {
        id: u32,
        allow: bool,
        /// Remembers that it is allowed.
        #[serde(default)]
        always: bool,
    },
    Complete,
    Reopen,
    RequestReview {
        #[serde(default)]
        reviewers: Vec<String>,
    },
    RequestChanges(Verdict),
    Approve(Verdict),
    /// Answers once the task has left the merge queue.
    Merge(MergeOptions),
    CancelMerge,
    /// Moves the work onto the target's tip, or onto the tasks under it. Conflicts are left in the worktree for the owner.
    Update,
    /// Resolves a conflict that an update has left. For the person or the owner.
    ResolveConflict {
        path: String,
        resolution: Resolution,
    },
    /// Takes a package's change out of the manifest and the lockfile, at once.
    RejectPackage {
        name: String,
        reason: Option<String>,
    },
    /// Puts `text` in place of a hunk's new lines, as a revision of the person's that counts as accepted.
    EditHunk {
        hunk: HunkId,
        text: String,
    },
    /// Likewise puts a comment's `suggestion` in place of the lines that its thread is on.
    ApplySuggestion {
        comment: CommentId,
    },
    /// Calls off the answers to the person's questions about the diff.
    StopAnswering,
    /// Asks the forge about the task's request.
    RefreshPullRequest,
    /// Lets the setup, the checks, evidence and agents run on the code of someone else's request.
    AllowCode,
    /// Sends the review of someone else's request. On the task's own, it sends the replies that agents have written.
    Publish {
        message: Option<String>,
    },
    /// Gives the owner the forge's threads that have these comments, as a follow-up.
    SendThreads {
        comments: Vec<CommentId>,
    },
    /// Gives the owner the log of this check, or of all that have failed on the forge, as a follow-up.
    SendLogs {
        check: Option<String>,
    },
    /// Queues the project's checks, even if these files have passed them.
    RunChecks,
    StopChecks,
    /// Gathers evidence: on from where a run stopped or ran out of time, and afresh after one that finished.
    RunEvidence,
    StopEvidence,
    /// Sends the owner the evidence's gaps, as a follow-up.
    AskForTests,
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
        force: bool,
        /// Needed if other tasks are built on it. With `force`, the default is `move`.
        above: Option<Above>,
    },
    Delete {
        /// Goes on despite uncaptured work in a submodule, and confirms deleting a task that blocks others.
        #[serde(default)]
        force: bool,
        /// Needed if other tasks are built on it. With `force`, the default is `move`.
        above: Option<Above>,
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
    /// Withholds the new folders or files that make the diff too large. `include` takes that back.
    LeaveOut,
    /// Opens the worktree, or a file in it, on the engine's machine.
    Open(Open),
}

/// With neither `manual` nor `agent`, the task's own agent or its owner's is started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    #[serde(default)]
    pub manual: bool,
    #[serde(flatten)]
    pub worker: WorkerChoice,
}

/// A task's own settings, which override its owner's. Absent ones stay as they are, and empty text clears one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerChoice {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// A runner, or `local` for this machine.
    // Left out when absent, since a task's `key` is tied to a digest of the request that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    pub permissions: Option<PermissionsChoice>,
    /// The person approves the agent's plan before it may edit.
    pub plan_first: Option<bool>,
}

/// Stops the task's agent, and sets another to work on the same files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HandOver {
    /// A member; or name an `agent`.
    pub owner: Option<String>,
    #[serde(flatten)]
    pub worker: WorkerChoice,
    /// A message for the new agent.
    pub message: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub message: Option<String>,
    /// The revision that the reviewer saw.
    pub revision: Option<RevisionNumber>,
    /// Approves although the worktree holds work in a submodule that no revision captures.
    #[serde(default)]
    pub force: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    /// A terminal, not the editor.
    #[serde(default)]
    pub terminal: bool,
    pub file: Option<String>,
    pub line: Option<u32>,
}
