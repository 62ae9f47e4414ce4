//! How far a run has come, as people are shown it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::report::Perspective;
use super::{Choice, Finding, FindingId, Key};
use crate::{ObjectId, RevisionNumber};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(rename = "RunProgress")]
pub struct Progress {
    pub rounds: u32,
    pub steps: Vec<StepRecord>,
    /// Those that were reproduced come first, and then the gravest.
    pub findings: Vec<Finding>,
    pub documents: Vec<Document>,
    /// What Muster or the person did along the way.
    pub notes: Vec<String>,
    pub path: Option<Path>,
    /// While it is blocked on an answer.
    pub question: Option<Question>,
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepRecord {
    pub key: Key,
    pub round: u32,
    /// One of its workflow's stages.
    pub name: String,
    /// `null` for what Muster does itself.
    pub role: Option<String>,
    pub state: StepState,
    /// The report's summary, or what the checks printed.
    pub summary: Option<String>,
    pub perspectives: Vec<Perspective>,
    /// Why each attempt failed, or why its gate did.
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum StepState {
    /// It is under way, or about to be, or the run ended first.
    Due,
    Done,
    Failed,
    NotRun,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RunDocument")]
pub struct Document {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunPath")]
pub enum Path {
    Full,
    Hotfix,
    /// The change has no code.
    DocsOnly,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RunQuestion")]
pub struct Question {
    pub key: Key,
    pub text: String,
    pub choices: Vec<Choice>,
    /// The table that a BLOCK is about.
    pub findings: Vec<FindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunOutcome")]
pub enum Outcome {
    Passed,
    /// It needs the person.
    Blocked,
    CapReached,
    Failed,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunEnding")]
pub struct Ending {
    pub outcome: Outcome,
    /// Why it stopped.
    pub reason: String,
    /// The files that a pass is about.
    pub tree: Option<ObjectId>,
    pub revision: Option<RevisionNumber>,
    /// Whether no finding stands, and the checks have passed on those files.
    pub recommends_merge: bool,
}

impl Ending {
    pub fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into(), tree: None, revision: None, recommends_merge: false }
    }
}

impl Progress {
    pub fn outcome(&self) -> Option<Outcome> {
        self.ending.as_ref().map(|ending| ending.outcome)
    }

    pub fn standing(&self) -> u32 {
        self.findings.iter().filter(|finding| finding.stands()).count() as u32
    }

    /// The stage that it is at, or ended in.
    pub fn stage(&self) -> Option<&str> {
        self.steps.last().map(|step| step.name.as_str())
    }
}
