//! Messages between the person and members, and among members.

use muster_domain::{GoalId, MessageId, ProjectId, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Goal, Member, Task, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub project: ProjectId,
    /// A member, `user` for the person, or `muster`.
    pub from: String,
    pub to: String,
    /// Markdown, in which `#12` names a task and `@dev` a member.
    pub text: String,
    pub task: Option<TaskNumber>,
    pub goal: Option<GoalId>,
    pub reply_to: Option<MessageId>,
    /// It asks something, and has been neither answered nor dismissed.
    pub open_question: bool,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewMessage {
    /// By default whoever is replied to, else the first `@member` in the text, else the lead.
    pub to: Option<String>,
    pub text: String,
    pub task: Option<TaskNumber>,
    pub reply_to: Option<MessageId>,
    /// By default an agent's message is a question if it has a question mark.
    pub question: Option<bool>,
}

/// With no field set: the last 200, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MessageQuery {
    pub before: Option<MessageId>,
}

/// All that waits for the person, from every project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NeedsYou {
    /// The longest wait first.
    pub tasks: Vec<Task>,
    pub questions: Vec<Message>,
    /// Plans that wait to be started.
    pub goals: Vec<Goal>,
    /// Members whose desk asks for permission, has failed or is silent.
    pub desks: Vec<ProjectMember>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProjectMember {
    pub project: ProjectId,
    #[serde(flatten)]
    pub member: Member,
}
