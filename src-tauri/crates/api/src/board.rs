//! A project's board as a whole.

use muster_domain::{CommentId, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Event, Goal, Member, Message, Project, Revision, RunSummary, TaskDetail, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SearchHit {
    pub task: TaskNumber,
    pub title: String,
    /// `null` if it is the task's own title, description and labels that match.
    pub comment: Option<CommentId>,
    /// One line from around the match; empty if only the title or a label has it.
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardExport {
    /// It goes up only if a field is removed or changes its meaning.
    pub format: u32,
    pub exported_at: Timestamp,
    pub project: Project,
    pub members: Vec<Member>,
    /// The deleted too.
    pub tasks: Vec<ExportedTask>,
    pub goals: Vec<Goal>,
    pub messages: Vec<Message>,
    pub runs: Vec<RunSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedTask {
    #[serde(flatten)]
    pub detail: TaskDetail,
    pub revisions: Vec<Revision>,
    pub timeline: Vec<Event>,
}
