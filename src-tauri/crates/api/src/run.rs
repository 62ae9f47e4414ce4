//! An agent at work: its state, what it may do, and what it is given.

use std::path::PathBuf;

use muster_domain::CommentId;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Problem, Timestamp};

/// What an agent is doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub state: RunState,
    /// The running tool call's title.
    pub activity: Option<String>,
    /// Why it failed or has to wait, or its last words if it left the work unfinished.
    pub problem: Option<Problem>,
    pub permissions: Vec<Permission>,
    /// While it is queued behind a rate limit: when it goes on by itself. `start` doesn't wait.
    pub resume_at: Option<Timestamp>,
    /// Set once it has sent nothing for `limits.silence_seconds`.
    pub silent_since: Option<Timestamp>,
    /// `null` unless its process is running.
    pub sandboxed: Option<bool>,
}

impl Run {
    /// While it runs.
    pub fn needs_the_person(&self) -> bool {
        !self.permissions.is_empty() || self.silent_since.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    #[default]
    Idle,
    Queued,
    Running,
    /// By the person.
    Stopped,
    /// The engine ended during its turn.
    Interrupted,
    /// Its turn ended and the task is not completed.
    Unfinished,
    Failed,
}

impl RunState {
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// An agent that Muster has started, or will start, to review a task in this round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReviewerRun {
    pub name: String,
    pub run: Run,
}

/// What an agent may do without asking. The board's tools never ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Permissions {
    Ask,
    /// Edits in its worktree, which are reviewed anyway.
    #[default]
    Edits,
    /// Anything, inside the sandbox. Where there is none, this is `edits`.
    All,
}

/// An agent's request to use a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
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
}

/// A request that is allowed without asking, for one member or agent in one project. It must match exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PermissionRule {
    pub id: u32,
    pub member: String,
    pub rule: String,
}

/// How far "plan first" has come. Until the plan is approved, the agent can't edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PlanState {
    Asked,
    /// It is the newest comment of kind `plan`. A follow-up asks for another.
    Proposed,
    Approved,
}

/// One of the agent's own commands. A follow-up that begins with `/NAME` reaches it as it was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    /// What to type after it.
    pub hint: Option<String>,
}

/// A file for a task's agent, which gets it with its next prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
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
