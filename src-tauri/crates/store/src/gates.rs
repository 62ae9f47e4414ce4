//! What stands between a task and its target: setup, checks, the audit and the merge queue.

use std::collections::HashMap;

use muster_api::{AuditCounts, Checks, JobState, Merging, Problem, PullRequest, RunGlance, Setup, Timestamp};
use muster_domain::lifecycle::Content;
use muster_domain::{ObjectId, RepoPath};
use serde::{Deserialize, Serialize};
use sqlx::{query, query_as};

use crate::{Result, Store, TaskKey, Tx};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gates {
    pub setup: Option<Setup>,
    pub checks: Option<CheckRun>,
    /// How often in a row failed checks have woken the owner.
    pub fix_attempts: u32,
    /// How often the owner has asked for checks since the person last had a say.
    pub owners_runs: u32,
    /// Files in which Muster has left conflict markers.
    pub conflicted: Vec<RepoPath>,
    /// Derived from the diff, and kept so that the board needs no git.
    pub audit: AuditCounts,
    /// The latest.
    pub workflow: Option<RunGlance>,
    /// It was approved when nobody could tell which were required.
    pub owes_workflows: bool,
    pub merging: Option<MergeRequest>,
    /// Why the last request left the queue unmerged, for whoever waits for it.
    pub last_refusal: Option<Problem>,
    pub pull_request: Option<Proposal>,
    /// The commits that this task has put on its target, oldest first.
    pub landed: Vec<ObjectId>,
    last_id: u32,
}

impl Gates {
    /// Tells a request from the one that replaced it.
    pub fn next_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    pub fn is_setting_up(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.state.is_active())
    }

    pub fn is_checking(&self) -> bool {
        self.checks.as_ref().is_some_and(|run| run.result.state.is_active())
    }

    pub fn is_in_workflow(&self) -> bool {
        self.workflow.as_ref().is_some_and(|run| run.outcome.is_none())
    }

    pub fn is_busy(&self) -> bool {
        self.is_setting_up() || self.is_in_workflow() || self.is_checking() || self.merging.is_some()
    }

    pub fn requeue_untrusted(&mut self) {
        let setup = self.setup.iter_mut().map(|setup| (&mut setup.state, &mut setup.problem));
        let checks = self.checks.iter_mut().map(|run| (&mut run.result.state, &mut run.result.problem));
        for (state, problem) in setup.chain(checks).filter(|(state, _)| **state == JobState::Untrusted) {
            (*state, *problem) = (JobState::Queued, None);
        }
    }

    pub fn open_pull_request(&self) -> Option<&PullRequest> {
        self.pull_request.as_ref()?.opened.as_ref()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub id: u32,
    pub result: Checks,
    /// Runs even the checks that this tree has passed.
    pub afresh: bool,
    /// The owner asked, and so hears of a pass too.
    pub for_owner: bool,
    pub is_reported: bool,
    pub failed_jobs: Vec<u32>,
}

impl CheckRun {
    pub fn new(id: u32, result: Checks) -> Self {
        Self { id, result, afresh: false, for_owner: false, is_reported: false, failed_jobs: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergeRequest {
    pub id: u32,
    pub queued_at: Timestamp,
    pub by: String,
    /// What is to land: the approved work, or the accepted part of it.
    pub content: Content,
    pub message: String,
    pub overridden: Option<String>,
    pub status: Merging,
}

/// A pull request, and what was pushed for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// `None` between the push and the opening of the request.
    pub opened: Option<PullRequest>,
    pub branch: String,
    pub commit: ObjectId,
    pub content: Content,
}

impl Store {
    /// The reasons, by finding.
    pub async fn waivers(&self, task: TaskKey) -> Result<HashMap<String, String>> {
        let waivers = query_as("SELECT finding, reason FROM waivers WHERE task = ?").bind(task.0);
        Ok(waivers.fetch_all(&self.readers).await?.into_iter().collect())
    }
}

impl Tx<'_> {
    /// `None` withdraws it.
    pub async fn set_waiver(&mut self, task: TaskKey, finding: &str, reason: Option<&str>) -> Result<()> {
        let set = match reason {
            None => query("DELETE FROM waivers WHERE task = ? AND finding = ?"),
            Some(reason) => {
                query("REPLACE INTO waivers (reason, task, finding) VALUES (?, ?, ?)").bind(reason)
            }
        };
        set.bind(task.0).bind(finding).execute(&mut *self.sql).await?;
        Ok(())
    }
}
