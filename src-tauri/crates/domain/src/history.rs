//! What can happen on a board. A task's events, in order, are its timeline.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::mark::Decision;
use crate::workflow::Outcome;
use crate::{CommentId, ObjectId, RevisionNumber, RunId};

/// These are stored as JSON, so a variant or a field is never renamed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Happening {
    ProjectAdded,
    /// One was relocated or removed.
    ProjectsChanged,
    AgentsChanged,
    MembersChanged,
    /// A remembered permission was added or removed.
    RulesChanged,
    /// One was sent, or a question was settled.
    MessagesChanged,
    GoalsChanged,
    /// `muster.toml` was saved, or its commands were trusted.
    SettingsChanged,

    Created,
    Edited,
    Started {
        agent: Option<String>,
    },
    Completed {
        revision: RevisionNumber,
    },
    Reopened,
    ReviewRequested {
        reviewers: Vec<String>,
    },
    /// By an agent that Muster has started for it.
    ReviewStarted,
    ChangesRequested {
        revision: RevisionNumber,
        taken_out: u32,
    },
    /// `last` is false for an approval that waits for others.
    Approved {
        revision: RevisionNumber,
        last: bool,
        taken_out: u32,
        unread: u32,
    },
    /// The content changed, or a hunk was rejected, after an approval.
    ApprovalLapsed,
    Merged {
        commit: ObjectId,
        target: String,
    },
    /// Accepted hunks were merged, and the task goes on.
    PartlyMerged {
        commit: ObjectId,
        target: String,
    },
    MergeQueued {
        /// The person's reason for merging without the checks, the hooks and the audit.
        overridden: Option<String>,
    },
    MergeCancelled,
    MergeRefused {
        message: String,
    },
    /// The approved work was pushed, for a new pull request or for the one that the task had.
    Proposed {
        url: String,
        revision: RevisionNumber,
    },
    /// The work was moved onto the target's tip.
    Updated {
        target: String,
        conflicts: Vec<String>,
    },
    ChecksEnded {
        revision: RevisionNumber,
        failure: Option<String>,
    },
    /// With no reason, the waiver was withdrawn.
    Waived {
        finding: String,
        reason: Option<String>,
    },
    Closed,
    Deleted,
    Restored,

    RevisionTaken {
        revision: RevisionNumber,
    },
    RevisionRestored {
        revision: RevisionNumber,
    },
    Decided {
        decision: Decision,
        hunks: u32,
        files: Vec<String>,
        reason: Option<String>,
    },
    Undone {
        what: String,
    },
    Redone {
        what: String,
    },
    Commented {
        comment: CommentId,
    },
    ThreadResolved {
        comment: CommentId,
        resolved: bool,
    },

    WorkflowStarted {
        run: RunId,
        workflow: String,
    },
    /// Or has stopped to ask the person.
    WorkflowEnded {
        run: RunId,
        workflow: String,
        outcome: Outcome,
        reason: String,
    },

    TurnStarted {
        turn: u32,
    },
    TurnEnded {
        turn: u32,
    },
    AgentStopped,
    /// Its model's provider has asked for a pause.
    RateLimited {
        message: String,
    },
    /// 80% of a budget is spent.
    BudgetWarning {
        message: String,
    },
    PlanApproved,
    HandedOver {
        agent: String,
    },
    Attached {
        name: String,
    },
    AgentFailed {
        message: String,
    },
    PermissionAnswered {
        title: String,
        allowed: bool,
    },
    /// Something that went wrong without stopping the work, or where files were put aside.
    Notice {
        message: String,
    },
}
