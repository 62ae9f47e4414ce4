//! Messages between the person and members, and among members.

use muster_domain::{GoalId, MessageId, ProjectId, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Goal, Member, Task, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub project: ProjectId,
    /// A member, `user` for the person, or `muster`.
    #[sqlx(rename = "sender")]
    pub from: String,
    #[sqlx(rename = "recipient")]
    pub to: String,
    /// Markdown, in which `#12` names a task and `@dev` a member.
    pub text: String,
    pub task: Option<TaskNumber>,
    pub goal: Option<GoalId>,
    pub reply_to: Option<MessageId>,
    /// It asks something, and has been neither answered nor dismissed.
    #[sqlx(rename = "question")]
    pub open_question: bool,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewMessage {
    /// By default whoever is replied to, else the first `@member` in the text, else the lead.
    pub to: Option<String>,
    pub text: String,
    pub task: Option<TaskNumber>,
    /// A message of the person's answers a question only if it names it here.
    pub reply_to: Option<MessageId>,
    /// By default an agent's message is a question if it has a question mark.
    pub question: Option<bool>,
}

/// With no field set: the last 200, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageQuery {
    pub before: Option<MessageId>,
}

/// All that waits for the person, from every project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NeedsYou {
    /// The longest wait first.
    pub tasks: Vec<Task>,
    pub questions: Vec<Message>,
    /// Plans that wait to be started, and goals whose planning is held up. `activity` says which.
    pub goals: Vec<Goal>,
    /// Members whose desk asks for permission, has failed or is silent.
    pub desks: Vec<ProjectMember>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectMember {
    pub project: ProjectId,
    #[serde(flatten)]
    pub member: Member,
}
