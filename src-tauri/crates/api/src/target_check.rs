//! A run of the setup and the checks on a project's target branch, with no task.

use muster_domain::{ObjectId, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Job, JobState, Problem};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetCheck {
    pub id: u32,
    /// It tries the suggested commands, and not those of `muster.toml`.
    pub suggested: bool,
    pub target: String,
    pub commit: ObjectId,
    /// It is queued until it has a worktree.
    pub state: JobState,
    /// Why it failed or could not run.
    pub problem: Option<Problem>,
    /// The names of the checks, in their order.
    pub checks: Vec<String>,
    /// The setup and the checks that have begun.
    pub jobs: Vec<Job>,
    /// What the setup wrote that git doesn't ignore. It would be in each task's diff.
    pub unignored: Vec<String>,
    /// It has ended, and the commands have changed since, so it says nothing about them.
    pub stale: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewTargetCheck {
    /// To try the suggested commands: the `suggestion` of the settings that the person was shown.
    pub suggestion: Option<String>,
}

/// A check that failed for a task, and that fails on its target without the task's change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetFailure {
    pub check: String,
    /// The commit of the target on which it failed.
    pub commit: ObjectId,
    /// That commit is no longer the tip, so the target may have been fixed.
    pub target_has_moved: bool,
    /// The run on the target. Its output is under the project's `/check/jobs`.
    pub job: Job,
    /// The open task that is to fix it.
    pub fix: Option<TaskNumber>,
}

impl TargetFailure {
    pub fn needs_a_fix(&self) -> bool {
        !self.target_has_moved && self.fix.is_none()
    }
}
