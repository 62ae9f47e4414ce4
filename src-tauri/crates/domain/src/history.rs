//! What can happen on a board. A task's events, in order, are its timeline.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::mark::Decision;
use crate::{CommentId, ObjectId, RevisionNumber};

/// These are stored as JSON, so a variant or a field is never renamed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Happening {
    ProjectAdded,
    AgentsChanged,
    MembersChanged,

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
    MergeRefused {
        message: String,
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

    TurnStarted {
        turn: u32,
    },
    TurnEnded {
        turn: u32,
    },
    AgentStopped,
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
