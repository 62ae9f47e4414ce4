//! The project's commands, as Muster runs them for a task.

use muster_domain::ObjectId;
pub use muster_domain::task::{Checks, JobState, Setup};
use muster_domain::test_report::{FailedTest, TestCase};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(rename_all = "camelCase")]
pub enum JobKind {
    Setup,
    Teardown,
    Check,
    /// One of the repository's commit hooks.
    Hook,
    /// An agent's test for one of a workflow's findings.
    Repro,
    /// A package manager that writes a lockfile again. The job is named after the file.
    Lockfile,
    /// A command of `[run]`.
    Run,
}

/// Where a job runs. Checks never run in the task's own worktree, so what they write stays out of its diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(rename_all = "camelCase")]
pub enum Place {
    Worktree,
    /// On a copy of one of the task's revisions.
    Checks,
    /// On the target as it would be after the merge.
    Merge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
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
    /// Known only to whoever ran the job, and only if it exited by itself.
    #[serde(skip)]
    #[sqlx(skip)]
    pub exit_code: Option<i32>,
    /// For a failed check that wrote the project's JUnit report, the first 50 tests that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[sqlx(json)]
    pub failed_tests: Vec<FailedTest>,
    /// All of that report. Known only to whoever ran the job.
    #[serde(skip)]
    #[sqlx(skip)]
    pub report: Option<Vec<TestCase>>,
    /// The tree that the result is for.
    pub tree: Option<ObjectId>,
    /// For a running `[run]` command, the address to open, if it has one.
    #[sqlx(skip)]
    pub url: Option<String>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

/// The end of a job's output, without terminal codes. Offsets are bytes of all that it has printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobOutput {
    pub text: String,
    /// Later than the offset that was asked for, if the bytes between are no longer kept.
    pub start: u64,
    pub end: u64,
}
