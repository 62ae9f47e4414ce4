//! Threads and drafts.

use muster_domain::anchor::Side;
use muster_domain::{CommentId, RevisionNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CommentKind {
    /// The only kind that opens a thread to be resolved.
    Comment,
    /// By the task's agent, on the task as a whole.
    Result,
    /// What would be a result, had the agent not put it to the lead or the person.
    Question,
    /// By the task's agent, under "plan first".
    Plan,
    FollowUp,
    ChangesRequested,
    Approved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: CommentId,
    pub kind: CommentKind,
    pub author: String,
    /// Markdown.
    pub text: String,
    /// The first comment of its thread. A reply has that one's place and state.
    pub reply_to: Option<CommentId>,
    /// Where the code is now. `line` is null once the code is gone, and `file` once the file is.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub side: Side,
    /// Where it was made.
    pub original: Option<OriginalPlace>,
    pub revision: Option<RevisionNumber>,
    pub resolved: bool,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OriginalPlace {
    pub file: String,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub code: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewComment {
    pub text: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub side: Option<Side>,
    /// The revision that the line numbers are of; by default the worktree as it is now.
    pub revision: Option<RevisionNumber>,
    pub reply_to: Option<CommentId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Resolve {
    pub resolved: bool,
}

/// Unsent text, under a key of the client's choosing. Saving empty text removes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub key: String,
    pub text: String,
}
