//! An agent at work: its state, what it may do, and what it is given.

use std::path::PathBuf;

use muster_domain::CommentId;
use muster_domain::task::TurnStatus;
pub use muster_domain::task::{Permissions, PlanState, TurnState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Problem, Timestamp};

/// What an agent is doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnView {
    pub state: TurnState,
    /// The running tool call's title.
    pub activity: Option<String>,
    /// Why it failed or has to wait, or its last message if it left the work unfinished.
    pub problem: Option<Problem>,
    pub permissions: Vec<Permission>,
    /// While it is queued behind a rate limit: when it goes on by itself. `start` doesn't wait.
    pub resume_at: Option<Timestamp>,
    /// Set once it has sent nothing for `limits.silence_seconds`.
    pub silent_since: Option<Timestamp>,
    /// `null` unless its process is running.
    pub sandboxed: Option<bool>,
}

impl TurnView {
    /// Joins the stored `status` with `live`, which holds what only a running process can say.
    pub fn new(status: &TurnStatus, live: Self) -> Self {
        Self { state: status.state, problem: status.problem.clone(), resume_at: status.resume_at, ..live }
    }

    /// Whether the running agent waits for permission or has gone silent.
    pub fn needs_the_person(&self) -> bool {
        !self.permissions.is_empty() || self.silent_since.is_some()
    }
}

/// An agent that Muster has started, or will start, to review a task in this round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewerView {
    pub name: String,
    pub run: TurnView,
}

/// What a task's own permissions are set to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PermissionsChoice {
    Ask,
    Edits,
    All,
    /// Clears the task's own permissions, so that it has its owner's, or else the default.
    Inherit,
}

impl From<Permissions> for PermissionsChoice {
    fn from(permissions: Permissions) -> Self {
        match permissions {
            Permissions::Ask => Self::Ask,
            Permissions::Edits => Self::Edits,
            Permissions::All => Self::All,
        }
    }
}

impl PermissionsChoice {
    pub fn own(self) -> Option<Permissions> {
        match self {
            Self::Ask => Some(Permissions::Ask),
            Self::Edits => Some(Permissions::Edits),
            Self::All => Some(Permissions::All),
            Self::Inherit => None,
        }
    }
}

/// An agent's request to use a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    pub id: u32,
    /// Who asks.
    pub member: String,
    pub title: String,
    /// The command, path or input that it would act on.
    pub detail: Option<String>,
    /// What answering "always" would allow from then on.
    pub rule: String,
    /// The program and subcommand that it would allow with other arguments too; `null` if only this request.
    pub prefix: Option<String>,
}

/// What is allowed without asking, for one member or agent in one project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct PermissionRule {
    pub id: u32,
    pub member: String,
    pub rule: String,
    /// The program and subcommand that it allows with other arguments too; `null` if it must match exactly.
    pub prefix: Option<String>,
}

/// One of the agent's own commands. A follow-up that begins with `/NAME` reaches it as it was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    /// What to type after it.
    pub hint: Option<String>,
}

/// A file for a task's agent, which gets it with its next prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub id: u32,
    pub name: String,
    /// Guessed from the name.
    pub mime_type: String,
    pub size: u64,
    /// On the engine's machine.
    pub path: PathBuf,
    /// The message that it was sent with; `null` if it is the task's own.
    pub comment: Option<CommentId>,
}
