//! Runs of the review workflows.

use std::num::NonZeroU32;
use std::path::PathBuf;

use muster_domain::lifecycle::Column;
use muster_domain::workflow::{
    Decision, Document, Finding, FindingId, Impact, Outcome, Path, Question, Share, StepRecord, Tally,
};
use muster_domain::{ObjectId, ProjectId, RevisionNumber, RunId, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Permissions, Run, Timestamp, Usage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowInfo {
    pub name: String,
    pub summary: String,
    /// In their usual order. `checks` is Muster's own.
    pub stages: Vec<String>,
    pub roles: Vec<String>,
    /// Whether it can take a task that has no work yet.
    pub builds: bool,
    /// How many agent runs it takes, before retries and before any answer of the person's.
    pub fewest_runs: u32,
    pub most_runs: u32,
    pub required: bool,
    /// For a task's files as they are now; `null` if it isn't required, or there are none.
    pub requirement: Option<Requirement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Requirement {
    /// These two stand in the way of approval.
    Missing,
    /// The change is small enough for the person to waive it.
    Waivable,
    Passed,
    Waived,
    /// It doesn't apply to such a change.
    Exempt,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewRun {
    pub workflow: String,
    /// For every role. Otherwise each has its own from `[workflow.roles]`, the task's, or the team's.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Option<Permissions>,
    /// For `code-production`: the task is a bug in production.
    #[ts(as = "Option<_>", optional)]
    pub hotfix: bool,
    /// For `fresh-eyes`.
    #[ts(as = "Option<_>", optional)]
    pub whole_project: bool,
    /// For `iterative-review`, in place of the project's settings.
    pub max_iterations: Option<NonZeroU32>,
    pub confidence_threshold: Option<Share>,
    pub fix_impact_limit: Option<Impact>,
}

/// As much of a run as a card shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunGlance {
    pub id: RunId,
    pub workflow: String,
    /// `null` while it runs.
    pub outcome: Option<Outcome>,
    /// Why it stopped.
    pub reason: Option<String>,
    pub rounds: u32,
    pub stage: Option<String>,
    /// It is blocked on a question.
    pub asks: bool,
    /// How many findings stand.
    pub open: u32,
    pub found: Tally,
    /// The files that it ended on, which for a pass are those that passed.
    pub tree: Option<ObjectId>,
    pub revision: Option<RevisionNumber>,
    /// The task's files have changed since.
    pub stale: bool,
}

impl RunGlance {
    /// Of a task in `column`. One that is completed comes to the person anyway.
    pub fn needs_the_person(&self, column: Column) -> bool {
        let has_fallen_short =
            matches!(self.outcome, Some(Outcome::Blocked | Outcome::CapReached | Outcome::Failed));
        match column {
            Column::Todo | Column::Approved => false,
            Column::InProgress | Column::NeedsFix => self.asks || (has_fallen_short && !self.stale),
            Column::Completed | Column::Review => self.asks,
        }
    }
}

/// A line of the ledger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    #[serde(flatten)]
    pub glance: RunGlance,
    pub project: ProjectId,
    pub task: TaskNumber,
    pub title: String,
    pub started_by: String,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// Each agent run is a turn.
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowRun {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub steps: Vec<StepRecord>,
    /// Those of `steps` whose agent is at work.
    pub live: Vec<LiveStep>,
    /// Those that were reproduced come first, and then the gravest.
    pub findings: Vec<Finding>,
    pub documents: Vec<Document>,
    pub notes: Vec<String>,
    pub path: Option<Path>,
    pub question: Option<Question>,
    pub recommends_merge: bool,
    /// Its artifacts, on the engine's machine.
    pub folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LiveStep {
    pub key: String,
    /// Its requests for permission are in the task's `run` too.
    pub run: Run,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RunCommand {
    Stop,
    /// Goes on with a run that was stopped or has failed. A step with no report gets its attempts back.
    Resume,
    Answer(Decision),
    /// It stays dismissed in later rounds and runs.
    Dismiss {
        finding: FindingId,
        #[ts(optional)]
        reason: Option<String>,
    },
    Undismiss {
        finding: FindingId,
    },
    /// Makes a task of a finding.
    File {
        finding: FindingId,
    },
}

/// A finding, and where its code is in the worktree now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PlacedFinding {
    pub run: RunId,
    pub workflow: String,
    pub finding: Finding,
    /// `null` once the file, or the line, has gone.
    pub file: Option<String>,
    pub line: Option<u32>,
}
