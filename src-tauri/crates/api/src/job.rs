//! The project's commands, as Muster runs them for a task.

use muster_domain::{ObjectId, RevisionNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Problem, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum JobKind {
    Setup,
    Teardown,
    Check,
    /// One of the repository's commit hooks.
    Hook,
    /// An agent's test for one of a workflow's findings.
    Repro,
    /// A command of `[run]`.
    Run,
}

/// Where a job runs. Checks never run in the task's own worktree, so what they write stays out of its diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    Worktree,
    /// On a copy of one of the task's revisions.
    Checks,
    /// On the target as it would be after the merge.
    Merge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum JobState {
    Queued,
    Running,
    Passed,
    Failed,
    Stopped,
    /// Not run, because the person has not trusted the project's commands.
    Untrusted,
}

impl JobState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: u32,
    pub kind: JobKind,
    pub place: Place,
    pub name: String,
    pub command: String,
    pub state: JobState,
    /// How it ended, when there is more to say than its state: "exit code 101".
    pub detail: Option<String>,
    /// The tree that the result is for.
    pub tree: Option<ObjectId>,
    /// For a running `[run]` command, the address to open, if it has one.
    pub url: Option<String>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

/// The end of a job's output, without terminal codes. Offsets are bytes of all that it has printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct JobOutput {
    pub text: String,
    /// More than was asked for, if the bytes between are no longer kept.
    pub start: u64,
    pub end: u64,
}

/// The setup command in a task's worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub state: JobState,
    pub problem: Option<Problem>,
}

/// The newest run of the project's checks on a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Checks {
    pub state: JobState,
    pub revision: RevisionNumber,
    pub tree: ObjectId,
    /// The files have changed since, so it says nothing about them.
    pub stale: bool,
    /// Why they failed or could not run.
    pub problem: Option<Problem>,
}
