//! A project's board as a whole.

use muster_domain::{CommentId, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Event, Goal, Member, Message, Project, Revision, RunSummary, TaskDetail, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SearchQuery {
    /// Words, all of which a hit has. Case and accents make no difference.
    pub q: String,
    /// Search deleted tasks too.
    #[serde(default)]
    pub deleted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    pub task: TaskNumber,
    pub title: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// The matching comment; `null` if the match is elsewhere.
    pub comment: Option<CommentId>,
    /// The match is in a reason for rejecting a hunk.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reason: bool,
    /// One line from around the match; empty if only the title or a label has it.
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BoardExport {
    /// The format's version. It goes up only if a field is removed or changes its meaning.
    pub format: u32,
    pub exported_at: Timestamp,
    pub project: Project,
    pub members: Vec<Member>,
    /// Includes deleted tasks.
    pub tasks: Vec<ExportedTask>,
    pub goals: Vec<Goal>,
    pub messages: Vec<Message>,
    pub runs: Vec<RunSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExportedTask {
    #[serde(flatten)]
    pub detail: TaskDetail,
    pub revisions: Vec<Revision>,
    pub timeline: Vec<Event>,
}
