//! Runs of the review workflows.

use std::num::NonZeroU32;
use std::path::PathBuf;

pub use muster_domain::workflow::RunGlance;
use muster_domain::workflow::{
    Document, Finding, FindingId, Impact, MaxRounds, Path, Question, RunDecision, Share, StepRecord,
};
use muster_domain::{ProjectId, RunId, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Permissions, Timestamp, TurnView, Usage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Requirement {
    /// `Missing` and `Waivable` both block approval.
    Missing,
    /// The change is small enough for the person to waive it.
    Waivable,
    Passed,
    /// It is met, but only because the person overrode a gate.
    Overridden,
    Waived,
    /// It doesn't apply to such a change.
    Exempt,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NewRun {
    pub workflow: String,
    /// For every role. Otherwise each has its own from `[workflow.roles]`, the task's, or the team's.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Option<Permissions>,
    /// For `code-production`: the task is a bug in production.
    pub hotfix: bool,
    /// For `fresh-eyes`.
    pub whole_project: bool,
    pub max_rounds: Option<MaxRounds>,
    /// For `iterative-review`, in place of the project's settings.
    pub max_iterations: Option<NonZeroU32>,
    pub confidence_threshold: Option<Share>,
    pub fix_impact_limit: Option<Impact>,
}

/// One entry in the list of workflow runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    #[serde(flatten)]
    #[sqlx(json)]
    pub glance: RunGlance,
    pub project: ProjectId,
    #[sqlx(rename = "number")]
    pub task: TaskNumber,
    pub title: String,
    pub started_by: String,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// Each agent run is a turn.
    #[sqlx(json)]
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowRun {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub steps: Vec<StepRecord>,
    /// Those of `steps` whose agent is at work.
    pub live: Vec<LiveStep>,
    /// Reproduced findings come first, and then the most severe.
    pub findings: Vec<Finding>,
    pub documents: Vec<Document>,
    pub notes: Vec<String>,
    pub path: Option<Path>,
    pub question: Option<Question>,
    /// Its cap on rounds, if it has one.
    pub most_rounds: Option<u32>,
    /// Whether the run recommends merging the task as it is now.
    pub recommends_merge: bool,
    /// Why a merge is not recommended, worded to follow "as".
    pub objection: Option<String>,
    /// Its artifacts, on the engine's machine.
    pub folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LiveStep {
    pub key: String,
    /// Its requests for permission are in the task's `run` too.
    pub run: TurnView,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RunCommand {
    Stop,
    /// Goes on with a run that was stopped or has failed. A step with no report gets its attempts back.
    Resume,
    Answer(RunDecision),
    /// It stays dismissed in later rounds and runs.
    Dismiss {
        finding: FindingId,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlacedFinding {
    pub run: RunId,
    pub workflow: String,
    pub finding: Finding,
    /// `null` once the file is gone. If the finding's line was replaced, as by its fix, `line` is that of the
    /// replacement.
    pub file: Option<String>,
    pub line: Option<u32>,
}
