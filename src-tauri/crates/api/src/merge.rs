//! Landing a task, and what stands in the way.

use muster_domain::config::MergeMethod;
use muster_domain::{RevisionNumber, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MergeOptions {
    /// The task's title by default.
    pub message: Option<String>,
    /// The project's by default, or `pull-request` once the task has one.
    pub method: Option<MergeMethod>,
    /// A reason to merge without the checks, the commit hooks and the audit. Conflict markers still stop it.
    pub r#override: Option<String>,
    /// Lands the hunks that the person has accepted, and leaves the rest in the task. It needs no approval.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub accepted_only: bool,
    /// Answers once the task is in the queue. A refusal from there on is the task's `mergeProblem`.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub no_wait: bool,
}

/// A task's place in the merge queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Merging {
    /// It has reached the head of the queue.
    pub running: bool,
    pub method: MergeMethod,
    pub accepted_only: bool,
}

/// Files that would conflict if both were merged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    /// Another open task; `null` for the target itself.
    pub task: Option<TaskNumber>,
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    /// Always `http` or `https`.
    pub url: String,
    /// The revision that it holds.
    pub revision: RevisionNumber,
}

/// How a branch stood to its remote when that was last fetched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Remote {
    pub branch: String,
    /// The remote's name; `null` if the repository has none for this branch.
    pub remote: Option<String>,
    /// Whether the remote is known to have the branch.
    pub published: bool,
    pub ahead: u32,
    pub behind: u32,
}
