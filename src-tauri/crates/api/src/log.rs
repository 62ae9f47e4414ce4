//! A task's agent log. It is stored as JSON lines, so a variant or a field is never renamed.

pub use muster_domain::history::Speech;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Problem, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogLine {
    pub at: Timestamp,
    /// Tells the log's turns apart. It is 0 for what is `said`, which belongs to no turn.
    pub turn: u32,
    pub entry: LogEntry,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LogEntry {
    /// Opens a turn.
    Prompt {
        agent: String,
        /// The name under which the agent acts. Logs of earlier versions lack this and `ownTurn`.
        #[serde(default)]
        member: Option<String>,
        /// Counts that member's turns in this log, from 1.
        #[serde(default)]
        own_turn: Option<u32>,
        text: String,
    },
    /// Something said to the agent or by it, at the time when it was said.
    Said {
        from: String,
        to: String,
        speech: Speech,
        text: String,
        /// It is for the agent, which reads it in its next turn.
        incoming: bool,
    },
    /// A piece of the agent's Markdown. Neighbouring pieces are one message.
    Message {
        text: String,
    },
    Thought {
        text: String,
    },
    /// The whole plan; it replaces the one before.
    Plan {
        steps: Vec<PlanStep>,
    },
    /// The whole call as known so far; it replaces earlier entries with its id in this turn.
    Tool {
        call: ToolCall,
    },
    /// A request for permission, and how it was answered.
    Permission {
        title: String,
        detail: Option<String>,
        allowed: bool,
    },
    /// From Muster, or from the program's standard error.
    Notice {
        text: String,
    },
    /// Closes a turn.
    End {
        stopped: bool,
        problem: Option<Problem>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanStep {
    pub text: String,
    pub status: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    Pending,
    InProgress,
    Completed,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub id: String,
    pub title: String,
    /// ACP's kind: `read`, `edit`, `execute` and so on.
    pub kind: String,
    pub status: Progress,
    pub input: Option<String>,
    pub output: Option<String>,
}

/// Offsets are bytes into the log. With no field set: the last page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogQuery {
    /// The page that starts here.
    pub after: Option<u64>,
    /// The page that ends here.
    pub before: Option<u64>,
    /// The page that starts with this turn's prompt.
    pub turn: Option<u32>,
    /// This reviewer's log of the task, and not its owner's.
    pub reviewer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogPage {
    pub lines: Vec<LogLine>,
    pub start: u64,
    pub end: u64,
    /// The log's length: there is more to read while `end` is less.
    pub size: u64,
}
