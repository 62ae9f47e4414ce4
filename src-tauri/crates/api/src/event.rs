//! The history, and what the engine pushes to its clients.

use muster_domain::history::Happening;
use muster_domain::{ProjectId, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub seq: i64,
    pub project: Option<ProjectId>,
    pub task: Option<TaskNumber>,
    pub actor: String,
    pub at: Timestamp,
    pub what: Happening,
}

/// One message of the event stream. Only events are stored, so only they can be resumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Push {
    /// The first message of every stream; `seq` is the newest event's.
    Hello {
        seq: i64,
    },
    Event {
        event: Event,
    },
    /// The task changed without an event: its agent, setup, checks or place in the merge queue.
    Run {
        project: ProjectId,
        task: TaskNumber,
    },
    /// Its agent log grew.
    Log {
        project: ProjectId,
        task: TaskNumber,
    },
    /// One of its jobs began or ended, or printed more since its output was last read.
    Job {
        project: ProjectId,
        task: TaskNumber,
    },
    /// The log of a member's desk grew.
    DeskLog {
        project: ProjectId,
    },
    /// A member's desk changed, and with it perhaps which tasks need the person.
    Desk {
        project: ProjectId,
    },
    /// Its branches moved, or its tasks' conflicts changed.
    Project {
        project: ProjectId,
    },
    /// Files in its worktree changed, and with them its diff and counts.
    Worktree {
        project: ProjectId,
        task: TaskNumber,
    },
}
